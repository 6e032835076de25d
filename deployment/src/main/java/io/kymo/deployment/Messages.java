package io.kymo.deployment;

import io.kymo.deployment.config.ConfigException;
import java.util.List;
import java.util.stream.Collectors;

/** What Kymo says besides the report. */
final class Messages {
  private Messages() {}

  static final String NOBODY_ATTACHED =
      """
      kymo: no Kokkos process attached on this node. Ranks on other nodes report from there.
        Otherwise check that the command reaches Kokkos::initialize, that its Kokkos was built with
        Kokkos_ENABLE_LIBDL=ON, and that its launcher passes on KOKKOS_TOOLS_LIBS and KYMO_*.
      """;

  /** Text from outside, such as a file's name or content, must not steer the terminal. */
  static String oneLine(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Cf}]+", " ");
  }

  static String lines(List<String> messages) {
    return messages.stream()
        .map(message -> "kymo: " + oneLine(message) + "\n")
        .collect(Collectors.joining());
  }

  /** A compiler's message keeps its lines. */
  static String block(ConfigException mistake) {
    return String.valueOf(mistake.getMessage())
        .lines()
        .map(Messages::oneLine)
        .collect(Collectors.joining("\n", "kymo: ", "\n"));
  }

  /** Quoted for a shell, but for each {@code *}. */
  static String shellPattern(String pattern) {
    return pattern.matches("[\\w@%+=:,./*-]+")
        ? pattern
        : "'" + pattern.replace("'", "'\\''").replace("*", "'*'") + "'";
  }
}
