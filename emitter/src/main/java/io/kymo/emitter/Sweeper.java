package io.kymo.emitter;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Clears shared memory of what jobs left there when they died together with their collector. */
final class Sweeper {
  private Sweeper() {}

  /** Another step of the same job may still come, and must not overwrite the last one's files. */
  private static final Duration START_COUNT_LIFE = Duration.ofDays(7);

  /** A report waits for a member that outlives its collector, up to the end of its job. */
  private static final Duration LETTER_LIFE = Duration.ofHours(1);

  /** A ring is unlocked for an instant while it is made. */
  private static final Duration DRAFT_LIFE = Duration.ofSeconds(5);

  /** Moves their rings into {@code own}, to be reported, and returns the new paths. */
  static List<Path> sweep(Mailbox own) throws IOException {
    List<Path> adopted = new ArrayList<>();
    for (Path entry : Mailbox.list(Objects.requireNonNull(own.directory.getParent()))) {
      try {
        if (entry.equals(own.directory)) {
          removeExpired(entry, true);
        } else if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
          sweepMailbox(entry, own, adopted);
        } else if (isOlder(entry, DRAFT_LIFE) && !RingFile.isOwnerAlive(entry)) {
          Files.delete(entry);
        }
      } catch (
          IOException
              e) { // Usually its owner, or another sweep, removed it first. It is no reason to stop
        // this job.
      }
    }
    return adopted;
  }

  private static void sweepMailbox(Path directory, Mailbox own, List<Path> adopted)
      throws IOException {
    try (Mailbox other = new Mailbox(directory)) {
      if (!other.tryHoldDoor() || !other.tryTake()) {
        return;
      }
      List<Path> rings = other.rings();
      for (Path ring : rings) {
        if (RingFile.isOwnerAlive(ring)) {
          return; // it starts a collector of its own when it ends
        }
      }
      for (Path ring : rings) {
        adopted.add(Files.move(ring, own.directory.resolve(ring.getFileName())));
      }
      removeExpired(directory, rings.isEmpty());
      other.remove();
    }
  }

  /** Removes letters and start counts: those past their life, or all if nobody can want them. */
  private static void removeExpired(Path directory, boolean mayBeWanted) throws IOException {
    for (Path file : Mailbox.list(directory)) {
      boolean isLetter = file.getFileName().toString().contains(RingFile.SUFFIX + ".");
      if ((isLetter || Mailbox.isStartCount(file))
          && (!mayBeWanted || isOlder(file, isLetter ? LETTER_LIFE : START_COUNT_LIFE))) {
        Files.deleteIfExists(file);
      }
    }
  }

  private static boolean isOlder(Path file, Duration age) throws IOException {
    return Files.getLastModifiedTime(file).toInstant().plus(age).isBefore(Instant.now());
  }
}
