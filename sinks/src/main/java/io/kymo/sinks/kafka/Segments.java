package io.kymo.sinks.kafka;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The part of a spool that is on the disk: a run of bytes, cut into files of one slot each. A file
 * is named POSITION.SLOT, and the file "sent" says up to which position the broker has the bytes.
 */
final class Segments {
  private static final Pattern NAME = Pattern.compile("(\\d{1,18})\\.(-?\\d{1,9})");
  private static final String SENT = "sent";

  /** What is left free even when going past the budget. */
  private static final long LAST_FREE_BYTES = 16 << 20;

  final SpoolFolder folder;
  private final Budget budget;
  private final NavigableMap<Long, Integer> slotsByStart = new TreeMap<>();
  private long start;
  private long end;

  // The file that was read last, and what it then had of the run.
  private byte[] cached = new byte[0];
  private long cachedStart;
  private long cachedEnd;

  Segments(SpoolFolder folder, Budget budget) {
    this.folder = folder;
    this.budget = budget;
  }

  static long bytesIn(Path folder) {
    File[] files = folder.toFile().listFiles(file -> NAME.matcher(file.getName()).matches());
    return files == null ? 0 : Stream.of(files).mapToLong(File::length).sum();
  }

  /** Takes in the files of a folder that has been adopted. */
  synchronized void load() throws IOException {
    try (Stream<Path> files = Files.list(folder.path)) {
      for (Path file : files.toList()) {
        Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
        if (name.matches()) {
          long position = Long.parseLong(name.group(1));
          slotsByStart.put(position, Integer.parseInt(name.group(2)));
          long bytes = Files.size(file);
          end = bytes > 0 ? Math.max(end, position + bytes) : end;
        }
      }
    }
    Path sent = folder.path.resolve(SENT);
    byte[] stated = Files.exists(sent) ? Files.readAllBytes(sent) : new byte[0];
    start = stated.length == Long.BYTES ? ByteBuffer.wrap(stated).getLong() : 0;
    start = Math.min(end, slotsByStart.isEmpty() ? end : Math.max(start, slotsByStart.firstKey()));
  }

  synchronized long start() {
    return start;
  }

  synchronized long end() {
    return end;
  }

  /**
   * Adds bytes at the end of the run, or anywhere once all of it is discarded.
   *
   * @param regardless whether to go past the budget
   * @return false, with nothing added, if the budget has no room
   */
  synchronized boolean append(long position, byte[] bytes, boolean regardless) throws IOException {
    folder.create();
    if (slotsByStart.isEmpty()) {
      start = position;
      end = position;
    }
    long roomEnd = slotsByStart.isEmpty() ? end : slotsByStart.lastKey() + Budget.SLOT_BYTES;
    for (; roomEnd < end + bytes.length; roomEnd += Budget.SLOT_BYTES) {
      long segmentStart = roomEnd;
      int slot = budget.take(number -> file(segmentStart, number));
      if (slot == Budget.NO_SLOT && !regardless) {
        return false;
      } else if (slot == Budget.NO_SLOT
          && folder.path.toFile().getUsableSpace() < LAST_FREE_BYTES) {
        throw new IOException("the disk is nearly full");
      }
      slotsByStart.put(segmentStart, slot);
      Files.createFile(file(segmentStart, slot));
    }
    for (int done = 0; done < bytes.length; ) {
      Map.Entry<Long, Integer> segment =
          Objects.requireNonNull(slotsByStart.floorEntry(end + done));
      long offset = end + done - segment.getKey();
      int length = (int) Math.min(bytes.length - done, Budget.SLOT_BYTES - offset);
      // Closed each time: that is when a network file system reports a failed write.
      try (RandomAccessFile file =
          new RandomAccessFile(file(segment.getKey(), segment.getValue()).toFile(), "rw")) {
        file.seek(offset);
        file.write(bytes, done, length);
      }
      done += length;
    }
    end += bytes.length;
    return true;
  }

  /** Bytes that a file should have and does not are zeroes. */
  synchronized byte[] read(long position, int length) throws IOException {
    byte[] bytes = new byte[length];
    for (long at = position; at < Math.min(end, position + length); at = cachedEnd) {
      if (at < cachedStart || at >= cachedEnd) {
        cache(at);
      }
      int offset = (int) Math.min(at - cachedStart, cached.length);
      long count = Math.min(Math.min(cachedEnd, position + length) - at, cached.length - offset);
      System.arraycopy(cached, offset, bytes, (int) (at - position), (int) count);
    }
    return bytes;
  }

  private void cache(long position) throws IOException {
    Map.Entry<Long, Integer> segment = Objects.requireNonNull(slotsByStart.floorEntry(position));
    try {
      cached = Files.readAllBytes(file(segment.getKey(), segment.getValue()));
    } catch (NoSuchFileException e) {
      cached = new byte[0];
    }
    cachedStart = segment.getKey();
    cachedEnd = Math.min(end, Objects.requireNonNullElse(slotsByStart.higherKey(position), end));
  }

  /** Notes that the broker has everything before the position, and frees what that allows. */
  synchronized boolean discardBefore(long position) throws IOException {
    folder.staySigned();
    if (position > start && position < end) {
      Files.write(
          folder.path.resolve(SENT), ByteBuffer.allocate(Long.BYTES).putLong(position).array());
    }
    boolean all = position >= end && position > start;
    start = Math.max(start, Math.min(position, end));
    int before = slotsByStart.size();
    for (Map.Entry<Long, Integer> first;
        (first = slotsByStart.firstEntry()) != null
            && (all || first.getKey() + Budget.SLOT_BYTES <= position); ) {
      Files.deleteIfExists(file(first.getKey(), first.getValue()));
      budget.give(first.getValue());
      slotsByStart.pollFirstEntry();
    }
    return slotsByStart.size() < before;
  }

  /** Removes the folder if all of it is sent, and otherwise leaves it for a later sender. */
  synchronized void close() throws IOException {
    if (start < end) {
      folder.leave();
    } else {
      discardBefore(Long.MAX_VALUE);
      folder.remove();
    }
  }

  private Path file(long position, int slot) {
    return folder.path.resolve(position + "." + slot);
  }
}
