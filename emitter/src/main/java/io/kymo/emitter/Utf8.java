package io.kymo.emitter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Turns the bytes of a C string into text, so that different bytes give different text. */
final class Utf8 {
  private Utf8() {}

  private static final String REPLACEMENT = "\uFFFD";

  /**
   * A byte that is not part of valid UTF-8 becomes U+FFFD and its two hexadecimal digits. Only a
   * name that already holds such a sequence has its own U+FFFD escaped too.
   */
  static String decode(byte[] bytes) {
    String plain = new String(bytes, UTF_8);
    if (!plain.contains(REPLACEMENT)) {
      return plain;
    }
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer valid = CharBuffer.allocate(bytes.length);
    StringBuilder text = new StringBuilder();
    while (in.hasRemaining()) {
      CoderResult result = decoder.decode(in, valid.clear(), true);
      text.append(Lookalike.PATTERN.matcher(valid.flip()).replaceAll(Lookalike.ESCAPED));
      if (result.isError()) {
        text.append(REPLACEMENT).append(HexFormat.of().toHexDigits(in.get()));
      }
    }
    return text.toString();
  }

  private static final class Lookalike {
    static final Pattern PATTERN = Pattern.compile(REPLACEMENT + "(?=[0-9a-f]{2})");
    static final String ESCAPED = REPLACEMENT + "ef" + REPLACEMENT + "bf" + REPLACEMENT + "bd";
  }
}
