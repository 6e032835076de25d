package io.kymo.emitter;

import java.util.Arrays;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The time that some intervals cover, which may come in any order. Memory stays bounded since the
 * older buckets of time keep only how much of them is covered.
 */
final class BusyTime {
  private static final long BUCKET_NS = 4_000_000;
  private static final long DETAILED_BUCKETS = 2_000;

  /** An hour. What an interval covers before that counts as new. */
  private static final long KEPT_BUCKETS = 900_000;

  private final NavigableMap<Long, Bucket> detailed = new TreeMap<>();

  /** The covered nanoseconds of the other buckets, as a ring that ends at {@link #detailedFrom}. */
  private int[] coarse = new int[0];

  private long firstBucket;
  private long detailedFrom = Long.MIN_VALUE;

  /** Adds an interval, and returns how much of it no earlier one covers. */
  long add(long startNs, long endNs) {
    long last = Math.floorDiv(endNs, BUCKET_NS);
    if (detailedFrom == Long.MIN_VALUE) {
      firstBucket = Math.floorDiv(startNs, BUCKET_NS) - DETAILED_BUCKETS;
      detailedFrom = firstBucket;
    }
    coarsenBefore(last - DETAILED_BUCKETS);
    long keptNs = Math.max(firstBucket, detailedFrom - KEPT_BUCKETS) * BUCKET_NS;
    long atNs = Math.max(startNs, Math.min(endNs, keptNs));
    long newNs = atNs - startNs;
    while (atNs < endNs) {
      long index = Math.floorDiv(atNs, BUCKET_NS);
      int from = (int) (atNs - index * BUCKET_NS);
      int to = (int) Math.min(BUCKET_NS, endNs - index * BUCKET_NS);
      newNs +=
          index < detailedFrom
              ? addCoarsely(index, to - from)
              : detailed.computeIfAbsent(index, any -> new Bucket()).add(from, to);
      atNs += to - from;
    }
    return newNs;
  }

  private void coarsenBefore(long index) {
    if (index <= detailedFrom) {
      return;
    } else if (coarse.length < Math.min(KEPT_BUCKETS, index - firstBucket)) {
      coarse = Arrays.copyOf(coarse, (int) Math.min(KEPT_BUCKETS, 2 * (index - firstBucket)));
    }
    for (long each = Math.max(detailedFrom, index - KEPT_BUCKETS); each < index; each++) {
      Bucket bucket = detailed.get(each);
      coarse[placeOf(each)] = bucket == null ? 0 : bucket.coveredNs;
    }
    detailed.headMap(index).clear();
    detailedFrom = index;
  }

  private int placeOf(long index) {
    return (int) ((index - firstBucket) % KEPT_BUCKETS);
  }

  /** Exact for a whole bucket, as nearly all are of an interval that comes this late. */
  private long addCoarsely(long index, long ns) {
    int newNs = (int) (ns * (BUCKET_NS - coarse[placeOf(index)]) / BUCKET_NS);
    coarse[placeOf(index)] += newNs;
    return newNs;
  }

  private static final class Bucket {
    int coveredNs;

    /** The start and end of each stretch that is covered, rising. */
    private int[] bounds = new int[2];

    private int size;

    int add(int from, int to) {
      int found = Arrays.binarySearch(bounds, 0, size, from);
      int first = (found < 0 ? -found - 1 : found) & ~1;
      int after = first;
      int beforeNs = coveredNs;
      for (; after < size && bounds[after] <= to; after += 2) {
        coveredNs -= bounds[after + 1] - bounds[after];
      }
      int start = after > first ? Math.min(from, bounds[first]) : from;
      int end = after > first ? Math.max(to, bounds[after - 1]) : to;
      bounds = size + 2 > bounds.length ? Arrays.copyOf(bounds, 2 * size) : bounds;
      System.arraycopy(bounds, after, bounds, first + 2, size - after);
      size += first + 2 - after;
      bounds[first] = start;
      bounds[first + 1] = end;
      coveredNs += end - start;
      return coveredNs - beforeNs;
    }
  }
}
