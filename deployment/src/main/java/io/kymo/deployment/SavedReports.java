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
import org.jspecify.annotations.Nullable;

/** Keeps what a killed job would otherwise lose: reports that nobody printed, and checkpoints. */
final class SavedReports {
  private SavedReports() {}

  private static final int KEPT = 200;

  /** Where a job with no file of its own is checkpointed; null if the folder cannot be made. */
  static @Nullable Path checkpointOf(Job job) {
    try {
      return makeFolder().resolve(JobFiles.safe(job.name() + "." + job.host()) + ".json");
    } catch (IOException e) {
      return null;
    }
  }

  private static Path makeFolder() throws IOException {
    return Files.createDirectories(
        Folders.state(),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  /** Older files of the same node make way; other nodes may share the folder. */
  static synchronized void save(Job job, String report) throws IOException {
    Path folder = makeFolder();
    String host = "." + JobFiles.safe(job.host()) + ".";
    Path file = folder.resolve(JobFiles.safe(job.name()) + host + "txt");
    Files.writeString(file, report, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    List<Path> oldestLast;
    try (Stream<Path> files = Files.list(folder)) {
      oldestLast =
          files
              .filter(saved -> String.valueOf(saved.getFileName()).contains(host))
              .sorted(Comparator.comparingLong(saved -> -saved.toFile().lastModified()))
              .toList();
    }
    for (int i = KEPT; i < oldestLast.size(); i++) {
      Files.deleteIfExists(oldestLast.get(i));
    }
  }
}
