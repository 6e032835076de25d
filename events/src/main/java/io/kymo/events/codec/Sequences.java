package io.kymo.events.codec;

import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The sequence numbers seen so far of one process, so that a reader takes each event once, in
 * whatever order repeats come.
 */
public final class Sequences {
  /**
   * A collector that takes a process over from a dead one cannot know where that one stopped. So
   * the n-th collector of a process counts from (n - 1) times this.
   */
  public static final long PER_COLLECTOR = 100_000_000_000_000L;

  /** A stored run may differ from the live one, so each sending of it has its own series. */
  private static final long FIRST_STORED = 50 * PER_COLLECTOR;

  private static final long PER_STORED = 1_000_000_000_000L;
  private static final int STORED_SERIES = 4000; // all below 2^53

  /** Runs of numbers, rising: each one's first, then the one after its last. */
  private long[] bounds;

  public Sequences() {
    this(new long[0]);
  }

  /** The inverse of {@link #bounds}. */
  public Sequences(long[] bounds) {
    this.bounds = bounds.clone();
  }

  /** Where to count from when sending a stored run. */
  public static long newSeries() {
    return FIRST_STORED + ThreadLocalRandom.current().nextInt(STORED_SERIES) * PER_STORED;
  }

  /** 0 for all of a live run's collectors. */
  private static long seriesOf(long number) {
    return number < FIRST_STORED ? 0 : number / PER_STORED;
  }

  /** Whether the number is of another sending of the process than those seen. */
  public boolean isOfOtherSeries(long number) {
    return bounds.length > 0 && seriesOf(bounds[0]) != seriesOf(number);
  }

  public long[] bounds() {
    return bounds.clone();
  }

  /** Whether any of {@code count} numbers, from the first on, has been seen. */
  public boolean containsAny(long first, long count) {
    int before = boundsUpTo(first);
    return before % 2 == 1 || before != boundsUpTo(first + count - 1);
  }

  /** Marks {@code count} numbers as seen, at least one. */
  public void add(long first, long count) {
    long end = first + count;
    if (bounds.length > 0 && bounds[bounds.length - 1] == first) {
      bounds[bounds.length - 1] = end;
      return;
    }
    int before = boundsUpTo(first - 1);
    int after = boundsUpTo(end);
    LongBuffer merged = LongBuffer.allocate(bounds.length + 2).put(bounds, 0, before);
    if (before % 2 == 0) {
      merged.put(first);
    }
    if (after % 2 == 0) {
      merged.put(end);
    }
    merged.put(bounds, after, bounds.length - after);
    bounds = Arrays.copyOf(merged.array(), merged.position());
  }

  private int boundsUpTo(long number) {
    int at = Arrays.binarySearch(bounds, number);
    return at >= 0 ? at + 1 : -at - 1;
  }

  /** How many numbers have been seen. */
  public long count() {
    long count = 0;
    for (int i = 0; i < bounds.length; i += 2) {
      count += bounds[i + 1] - bounds[i];
    }
    return count;
  }

  /** How many numbers were passed over, before the last one seen of each collector. */
  public long missing() {
    long missing = 0;
    for (int i = 0; i < bounds.length; i += 2) {
      long sinceStart = bounds[i] % (bounds[i] < FIRST_STORED ? PER_COLLECTOR : PER_STORED);
      missing += Math.min(sinceStart, bounds[i] - (i == 0 ? 0 : bounds[i - 1]));
    }
    return missing;
  }
}
