package io.kymo.processors.power.meters;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Finds a shared library without loading it, since even looking through JNA would slow each start.
 */
record Libraries(String searchPath) {
  /** The path or name by which to load it; empty if it is not installed. */
  Optional<String> find(String name) {
    for (String folder : searchPath.split(":", -1)) {
      if (!folder.isEmpty() && new File(folder, name).isFile()) {
        return Optional.of(new File(folder, name).getAbsolutePath());
      }
    }
    try {
      return Files.readString(Path.of("/etc/ld.so.cache"), ISO_8859_1).contains("/" + name + "\0")
          ? Optional.of(name)
          : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
