package io.kymo.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DocsIT {
  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void theJavaExampleRuns() throws IOException {
    String page = Files.readString(Path.of("../docs/java.md"));
    box.write("Example.java", page.replaceAll("(?s).*```java(.*?)```.*", "$1"));

    assertThat(
            box.shell("$JAVA_HOME/bin/java -cp " + Sandbox.HOME + "/lib/kymo.jar Example.java")
                .succeeded()
                .out())
        .contains("! nap is slow", "for   nap", "2 callbacks received");
  }
}
