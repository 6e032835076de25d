package io.kymo.sinks.kafka;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;

/**
 * The room that all spools under one folder share, whichever node writes them.
 *
 * <p>The room is cut into numbered slots, and a spool takes one for each of its files by making a
 * symbolic link of that number to the file. Only one node can make a given link, even on a file
 * system without locks. A link whose file has been removed is taken back.
 */
final class Budget {
  static final int SLOT_BYTES = 256 << 10;
  static final int NO_SLOT = -1;

  /** Another node may not see a new file for as long as its cache of the folder lasts. */
  private static final Duration NEW_LINK_LIFE = Duration.ofMinutes(2);

  private static final int CHECKS_WHEN_FULL = 32;
  private static final long LEFT_FREE_BYTES = 1L << 30;

  private final Path links;
  private final int slots;

  /** Slots that were free when last seen. */
  private final List<Integer> candidates = new ArrayList<>();

  Budget(Path root, long limitBytes) {
    links = root.resolve("budget");
    slots = (int) Math.min(Integer.MAX_VALUE, limitBytes / SLOT_BYTES);
  }

  /**
   * Takes a slot for the file that the function names for it.
   *
   * @return its number, or {@link #NO_SLOT} if the budget or the disk is used up
   */
  int take(IntFunction<Path> fileOfSlot) throws IOException {
    Files.createDirectories(links);
    File disk = links.toFile();
    if (disk.getUsableSpace() < Math.min(LEFT_FREE_BYTES, disk.getTotalSpace() / 10) + SLOT_BYTES) {
      return NO_SLOT;
    }
    int slot = takeCandidate(fileOfSlot);
    if (slot == NO_SLOT) {
      findCandidates();
      slot = takeCandidate(fileOfSlot);
    }
    return slot;
  }

  private int takeCandidate(IntFunction<Path> fileOfSlot) throws IOException {
    while (!candidates.isEmpty()) {
      int slot = candidates.remove(candidates.size() - 1);
      try {
        Files.createSymbolicLink(link(slot), links.relativize(fileOfSlot.apply(slot)));
        return slot;
      } catch (FileAlreadyExistsException e) {
        // Another node was quicker.
      }
    }
    return NO_SLOT;
  }

  /** In random order, so that nodes seldom try the same one. */
  private void findCandidates() throws IOException {
    Set<String> taken = Set.of(Objects.requireNonNullElse(links.toFile().list(), new String[0]));
    for (int slot = 0; slot < slots && candidates.size() < 1 << 16; slot++) {
      if (!taken.contains(Integer.toString(slot))) {
        candidates.add(slot);
      }
    }
    int first = ThreadLocalRandom.current().nextInt(slots);
    if (candidates.isEmpty()) {
      for (int i = 0; i < Math.min(slots, CHECKS_WHEN_FULL); i++) {
        takeBackIfUnused((first + i) % slots);
      }
    }
    Collections.shuffle(candidates);
  }

  private void takeBackIfUnused(int slot) throws IOException {
    Path link = link(slot);
    try {
      Instant made = Files.getLastModifiedTime(link, LinkOption.NOFOLLOW_LINKS).toInstant();
      if (Files.notExists(link) && made.plus(NEW_LINK_LIFE).isBefore(Instant.now())) {
        give(slot);
      }
    } catch (NoSuchFileException e) {
      candidates.add(slot);
    }
  }

  void give(int slot) throws IOException {
    if (slot != NO_SLOT) {
      Files.deleteIfExists(link(slot));
    }
    if (slot != NO_SLOT && slot < slots) {
      candidates.add(slot);
    }
  }

  private Path link(int slot) {
    return links.resolve(Integer.toString(slot));
  }
}
