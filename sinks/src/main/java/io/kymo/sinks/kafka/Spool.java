package io.kymo.sinks.kafka;

import io.kymo.sinks.files.OutputFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The entries that wait for one topic, in order, each at a position in bytes.
 *
 * <p>An entry starts in memory, and goes to the disk unless the broker has acknowledged it within
 * {@link #MEMORY_NS}. So a healthy run leaves a shared file system alone. One thread adds, one
 * reads, and the spool's own writes.
 */
final class Spool {
  private static final long MEMORY_NS = 200_000_000;
  private static final long PASS_NS = 100_000_000;

  /** How long to wait after finding no room; many nodes may be looking. */
  private static final long RETRY_NS = 3_000_000_000L;

  /** What lies at a position: an entry, or else damaged bytes. */
  record Item(@Nullable Entry entry, long end) {}

  private record Held(Entry entry, long position, long addedNs) {
    long end() {
      return position + entry.sizeBytes();
    }
  }

  private final Segments disk;
  private final long memoryLimitBytes;
  private final NavigableMap<Long, Held> memory = new TreeMap<>();
  private final Thread writer = new Thread(this::writeUntilStopped, "kymo-spool");
  private final long start;
  private long end;
  private long readEnd;
  private long acknowledged;
  private boolean ended;
  private boolean stopped;
  private boolean diskRefuses;
  private long refusedNs;
  private @Nullable String diskFailure;

  Spool(Segments disk, long memoryLimitBytes) {
    this.disk = disk;
    this.memoryLimitBytes = memoryLimitBytes;
    start = disk.start();
    end = disk.end();
    readEnd = start;
    acknowledged = start;
    writer.setDaemon(true);
    writer.start();
  }

  SpoolFolder folder() {
    return disk.folder;
  }

  /** Waits only for a disk that is slower than the stream, never for the broker. */
  synchronized void add(Entry entry) {
    await(() -> memoryBytes() < memoryLimitBytes || diskRefuses || stopped);
    memory.put(end, new Held(entry, end, System.nanoTime()));
    end += entry.sizeBytes();
    if (isUrgent()) {
      LockSupport.unpark(writer);
    }
    notifyAll();
  }

  /** Says that nothing more comes, and returns once all is on the disk, sent, or without room. */
  synchronized void end() {
    ended = true;
    notifyAll();
    LockSupport.unpark(writer);
    await(() -> memory.isEmpty() || diskRefuses || stopped);
  }

  private void await(BooleanSupplier condition) {
    try {
      while (!condition.getAsBoolean()) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private long memoryStart() {
    return memory.isEmpty() ? end : memory.firstKey();
  }

  private long memoryBytes() {
    return end - memoryStart();
  }

  private boolean isUrgent() {
    return ended || memoryBytes() > memoryLimitBytes / 2;
  }

  /** Whether neither disk nor memory has room. More can still be added, but should not be. */
  synchronized boolean isFull() {
    return diskRefuses && memoryBytes() >= memoryLimitBytes;
  }

  /** Whether the broker is so close behind that nothing waits on the disk, or should. */
  synchronized boolean isCaughtUp() {
    return acknowledged >= memoryStart() && !diskRefuses;
  }

  synchronized long acknowledged() {
    return acknowledged;
  }

  synchronized long sentBytes() {
    return acknowledged - start;
  }

  synchronized long unsentBytes() {
    return end - acknowledged;
  }

  /** Why the disk could not be written, the last time that it was tried; null if it could. */
  synchronized @Nullable String diskFailure() {
    return diskFailure;
  }

  /** Waits for what lies at the position; null at the end, or if the thread is interrupted. */
  @Nullable Item read(long position) throws IOException {
    long diskEnd;
    synchronized (this) {
      await(() -> position < end || ended || stopped);
      if (position >= end || stopped) {
        return null;
      }
      Held held = memory.get(position);
      if (held != null) {
        readEnd = Math.max(readEnd, held.end());
        return new Item(held.entry, held.end());
      }
      diskEnd = memoryStart();
    }
    Item item = readDisk(position, diskEnd);
    synchronized (this) {
      readEnd = Math.max(readEnd, item.end);
    }
    return item;
  }

  private Item readDisk(long position, long diskEnd) throws IOException {
    for (long at = position; at + Entry.HEADER_BYTES <= diskEnd; at++) {
      int size = Entry.sizeOf(disk.read(at, Entry.HEADER_BYTES));
      if (size > Entry.HEADER_BYTES && at + size <= diskEnd) {
        return at > position
            ? new Item(null, at)
            : new Item(Entry.parse(disk.read(at, size)), at + size);
      }
    }
    return new Item(null, diskEnd);
  }

  /** The broker has everything before this position. */
  synchronized void acknowledge(long position) {
    acknowledged = Math.max(acknowledged, position);
    memory.headMap(acknowledged).clear();
    diskRefuses &= !memory.isEmpty();
    notifyAll();
  }

  private void writeUntilStopped() {
    while (!isStopped()) {
      write(false);
      LockSupport.parkNanos(PASS_NS);
    }
  }

  private synchronized boolean isStopped() {
    return stopped;
  }

  private void write(boolean regardless) {
    long sent;
    boolean mayTry;
    List<Held> due = new ArrayList<>();
    synchronized (this) {
      sent = acknowledged;
      long nowNs = System.nanoTime();
      mayTry = stopped || !diskRefuses || nowNs - refusedNs > RETRY_NS;
      for (Held held : memory.values()) {
        if (!isUrgent() && nowNs - held.addedNs < MEMORY_NS) {
          break;
        }
        due.add(held);
      }
    }
    try {
      boolean freed = disk.discardBefore(sent);
      if (!due.isEmpty() && (mayTry || freed)) {
        noteOutcome(store(due, regardless), null);
      }
    } catch (IOException e) {
      noteOutcome(false, OutputFile.reason(e));
    }
  }

  /** Small entries go together, since each write opens a file. */
  private boolean store(List<Held> entries, boolean regardless) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int i = 0; i < entries.size(); i++) {
      Held held = entries.get(i);
      bytes.writeBytes(held.entry.toBytes());
      if (i == entries.size() - 1 || bytes.size() >= Budget.SLOT_BYTES / 4) {
        if (!disk.append(held.end() - bytes.size(), bytes.toByteArray(), regardless)) {
          return false;
        }
        bytes.reset();
        synchronized (this) {
          memory.headMap(held.end()).clear();
          notifyAll();
        }
      }
    }
    return true;
  }

  private synchronized void noteOutcome(boolean stored, @Nullable String failure) {
    diskRefuses = !stored;
    diskFailure = failure;
    refusedNs = System.nanoTime();
    notifyAll();
  }

  /**
   * Stops reading and writing. Returns, and forgets, the entries that the disk has no room for and
   * that the broker cannot have seen; something shorter may be added in their place.
   */
  List<Entry> stop() {
    synchronized (this) {
      ended = true;
      stopped = true;
      notifyAll();
    }
    LockSupport.unpark(writer);
    try {
      writer.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    write(false);
    synchronized (this) {
      Map<Long, Held> unread = memory.tailMap(readEnd);
      List<Entry> entries = unread.values().stream().map(Held::entry).toList();
      end = Math.max(readEnd, memoryStart());
      unread.clear();
      return entries;
    }
  }

  /**
   * After {@link #stop}, writes the rest even past the budget, and leaves the folder.
   *
   * @return how many bytes could not be written, and are lost
   */
  long close() {
    write(true);
    try {
      disk.close();
    } catch (IOException e) {
      // It is unlocked all the same, and at worst sent again.
    }
    synchronized (this) {
      return memoryBytes();
    }
  }
}
