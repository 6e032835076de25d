package io.kymo.deployment;

import io.kymo.emitter.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Keeps the reports that no process of their job was left to print. */
final class SavedReports {
  private SavedReports() {}

  private static final int KEPT = 200;

  static Path folder() {
    String state = System.getenv().getOrDefault("XDG_STATE_HOME", "");
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return (state.startsWith("/") ? Path.of(state) : Path.of(home, ".local/state")).resolve("kymo");
  }

  /** Older reports of the same node make way; other nodes may share the folder. */
  static synchronized void save(Job job, String report) throws IOException {
    Path folder = folder();
    Files.createDirectories(
        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    String ending = "." + JobFiles.safe(job.host()) + ".txt";
    Path file = folder.resolve(JobFiles.safe(job.name()) + ending);
    Files.writeString(file, report, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    List<Path> oldestLast;
    try (Stream<Path> files = Files.list(folder)) {
      oldestLast =
          files
              .filter(saved -> saved.toString().endsWith(ending))
              .sorted(Comparator.comparingLong(saved -> -saved.toFile().lastModified()))
              .toList();
    }
    for (int i = KEPT; i < oldestLast.size(); i++) {
      Files.deleteIfExists(oldestLast.get(i));
    }
  }
}
