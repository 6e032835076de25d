package io.kymo.emitter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import org.junit.jupiter.api.Test;

class Utf8Test {
  @Test
  void differentBytesGiveDifferentText() {
    byte[] alphabet = HexFormat.of().parseHex("efbfbdff66");
    Set<String> texts = new HashSet<>();
    int count = 0;
    for (int length = 0, words = 1; length <= 6; length++, words *= alphabet.length) {
      for (int word = 0; word < words; word++, count++) {
        byte[] bytes = new byte[length];
        for (int i = 0, rest = word; i < length; i++, rest /= alphabet.length) {
          bytes[i] = alphabet[rest % alphabet.length];
        }
        texts.add(Utf8.decode(bytes));
      }
    }
    assertThat(texts).hasSize(count);
  }

  @Test
  void validTextIsUnchanged() {
    assertThat(Utf8.decode("é😀\uFFFD!".getBytes(UTF_8))).isEqualTo("é😀\uFFFD!");
  }
}
