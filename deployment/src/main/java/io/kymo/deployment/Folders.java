package io.kymo.deployment;

import java.nio.file.Path;

/** Where Kymo's own files are. */
final class Folders {
  private Folders() {}

  /** The installation's {@code lib}. */
  static Path library() {
    String jar = System.getProperty("java.class.path").replaceFirst(":.*", "");
    return Path.of(jar).toAbsolutePath().resolveSibling("");
  }

  static Path state() {
    return xdg("XDG_STATE_HOME", ".local/state");
  }

  static Path plugins() {
    return xdg("XDG_DATA_HOME", ".local/share").resolve("plugins");
  }

  private static Path xdg(String variable, String underHome) {
    String named = System.getenv().getOrDefault(variable, "");
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return (named.startsWith("/") ? Path.of(named) : Path.of(home, underHome)).resolve("kymo");
  }
}
