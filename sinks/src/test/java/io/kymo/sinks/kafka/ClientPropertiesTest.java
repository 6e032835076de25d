package io.kymo.sinks.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientPropertiesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "acks=1\nclient.id=é\n",
        "\uFEFFacks=1\r\nclient.id=é",
        "# note\n\n acks = 1\nclient.id: \\\n  é\n"
      })
  void aFileReadsTheSameHoweverItWasSaved(String text) throws IOException {
    assertThat(ClientProperties.read(Files.writeString(folder.resolve("p"), text)).values())
        .isEqualTo(Map.of("acks", "1", "client.id", "é"));
  }

  @Test
  void aMessageLosesEveryWordOfASecret() {
    ClientProperties properties =
        new ClientProperties(
            Map.of(
                "sasl.jaas.config",
                "org.apache.M required password=\"two words\";",
                "client.id",
                "mine"));

    assertThat(properties.redact("mine: bad value 'words' after two"))
        .isEqualTo("mine: bad value '***' after ***");
  }
}
