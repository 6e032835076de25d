package io.kymo.processors;

import io.kymo.events.Batch;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one subscriber has yet to take: a little in memory, and the rest on disk. */
final class Backlog {
  private static final int MEMORY_EVENTS = 65_536;

  /** What a batch counts for besides its events. */
  private static final int BATCH_EVENTS = 32;

  /** Results lose their type on disk, so they stay in memory up to this. */
  private static final int TYPED_MEMORY_EVENTS = 1 << 19;

  /** Reached only if the disk has no room. */
  private static final int MOST_MEMORY_EVENTS = 1 << 21;

  private static final long DISK_LIMIT_BYTES = 4L << 30;

  /** Oldest first: a batch, or the spill file that holds it. */
  private final Deque<Object> entries = new ArrayDeque<>();

  private int memoryEvents;
  private int files;
  private @Nullable SpillFile lastFile;

  /** How much of the oldest batch has been taken. */
  private int taken;

  private boolean diskRefused;
  private final Runnable onTypesLost;

  Backlog(Runnable onTypesLost) {
    this.onTypesLost = onTypesLost;
  }

  void add(Batch batch) {
    if (memoryEvents >= MEMORY_EVENTS) {
      boolean typed = batch.ofType(Stamped.class).stream().anyMatch(Stamped::isTyped);
      if ((!typed || memoryEvents >= TYPED_MEMORY_EVENTS) && spill(batch)) {
        if (typed) {
          onTypesLost.run();
        }
        return;
      }
    }
    entries.add(batch);
    memoryEvents += batch.size() + BATCH_EVENTS;
  }

  private boolean spill(Batch batch) {
    diskRefused = true;
    try {
      SpillFile file = lastFile;
      if (file == null || file.isFull()) {
        if (files * SpillFile.FULL_BYTES >= DISK_LIMIT_BYTES) {
          return false;
        }
        file = new SpillFile();
        lastFile = file;
        files++;
      }
      file.add(batch);
      entries.add(file);
    } catch (IOException e) {
      return false;
    }
    diskRefused = false;
    return true;
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  boolean isHalfFull() {
    return memoryEvents >= MEMORY_EVENTS / 2;
  }

  /** Whether the next batch would go to disk, or some are there already. */
  boolean isFull() {
    return memoryEvents >= MEMORY_EVENTS || (lastFile != null && !lastFile.isEmpty());
  }

  /** Whether memory is full and the disk has no room. */
  boolean isCramped() {
    return diskRefused && memoryEvents >= MEMORY_EVENTS;
  }

  boolean isOverflowing() {
    return memoryEvents >= MOST_MEMORY_EVENTS;
  }

  /** The oldest events: a batch, or so many of it. */
  Batch remove(int mostEvents) throws IOException {
    if (entries.element() instanceof SpillFile file) {
      entries.remove();
      load(file);
    }
    Batch oldest = (Batch) entries.element();
    int from = taken;
    taken = (int) Math.min(oldest.size(), (long) from + mostEvents);
    Batch part = oldest.slice(from, taken);
    if (taken == oldest.size()) {
      entries.remove();
      memoryEvents -= oldest.size() + BATCH_EVENTS;
      taken = 0;
    }
    return part;
  }

  private void load(SpillFile file) throws IOException {
    List<Batch> batches = file.remove();
    for (int i = batches.size() - 1; i >= 0; i--) {
      entries.addFirst(batches.get(i));
      memoryEvents += batches.get(i).size() + BATCH_EVENTS;
    }
    if (file.isEmpty()) {
      file.close();
      files--;
      lastFile = file.equals(lastFile) ? null : lastFile;
    }
  }

  void clear() {
    if (lastFile != null) {
      lastFile.close();
    }
    for (Object entry; (entry = entries.poll()) != null; ) {
      if (entry instanceof SpillFile file) {
        file.close();
      }
    }
    lastFile = null;
    memoryEvents = 0;
  }
}
