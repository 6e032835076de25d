package io.kymo.events;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Statistics of a set of durations, which merge exactly. Percentiles come from a histogram with 32
 * buckets per doubling, so they are within 1.6%. Only buckets in use are kept, as there is one of
 * these per kernel and process.
 */
public final class Durations {
  public static final Durations NONE = new Durations(0, 0, 0, new long[0]);

  private static final int PRECISION_BITS = 5;
  private static final int LAST_BUCKET = bucketOf(Long.MAX_VALUE);

  private final long count;
  private final long totalNs;
  private final long minNs;
  private final long maxNs;
  private final long[] histogram;

  private Durations(long totalNs, long minNs, long maxNs, long[] histogram) {
    long sum = 0;
    for (int i = 1; i < histogram.length; i += 2) {
      sum = Amounts.plus(sum, histogram[i]);
    }
    this.count = sum;
    this.totalNs = totalNs;
    this.minNs = minNs;
    this.maxNs = maxNs;
    this.histogram = histogram;
  }

  /** The inverse of the accessors. */
  public static Durations of(long totalNs, long minNs, long maxNs, long[] histogram) {
    boolean valid = histogram.length % 2 == 0;
    for (int i = 0; valid && i < histogram.length; i += 2) {
      long previous = i == 0 ? -1 : histogram[i - 2];
      valid = histogram[i] > previous && histogram[i] <= LAST_BUCKET && histogram[i + 1] > 0;
    }
    if (!valid) {
      throw new IllegalArgumentException("a histogram must be rising pairs of bucket and count");
    }
    return new Durations(totalNs, minNs, maxNs, histogram.clone());
  }

  public long count() {
    return count;
  }

  public long totalNs() {
    return totalNs;
  }

  public long minNs() {
    return minNs;
  }

  public long maxNs() {
    return maxNs;
  }

  public long meanNs() {
    return count == 0 ? 0 : Math.round((double) totalNs / count);
  }

  /** Pairs of bucket and count, by rising bucket. */
  public long[] histogram() {
    return histogram.clone();
  }

  /** The duration that {@code percent} of the set do not exceed. */
  public long percentileNs(int percent) {
    long remaining = (count * percent + 99) / 100;
    for (int i = 0; i < histogram.length; i += 2) {
      remaining -= histogram[i + 1];
      if (remaining <= 0) {
        return middleNs(i);
      }
    }
    return maxNs;
  }

  public Durations plus(Durations other) {
    if (count == 0 || other.count == 0) {
      return count == 0 ? other : this;
    }
    long[] a = histogram;
    long[] b = other.histogram;
    long[] sum = new long[a.length + b.length];
    int size = 0;
    for (int i = 0, j = 0; i < a.length || j < b.length; size += 2) {
      long bucket =
          Math.min(i < a.length ? a[i] : Long.MAX_VALUE, j < b.length ? b[j] : Long.MAX_VALUE);
      sum[size] = bucket;
      if (i < a.length && a[i] == bucket) {
        sum[size + 1] += a[i + 1];
        i += 2;
      }
      if (j < b.length && b[j] == bucket) {
        sum[size + 1] = Amounts.plus(sum[size + 1], b[j + 1]);
        j += 2;
      }
    }
    return new Durations(
        Amounts.plus(totalNs, other.totalNs),
        Math.min(minNs, other.minNs),
        Math.max(maxNs, other.maxNs),
        Arrays.copyOf(sum, size));
  }

  /** The standard deviation, as far as the histogram shows it. */
  public double deviationNs() {
    double squares = 0;
    for (int i = 0; i < histogram.length; i += 2) {
      double offNs = (double) (middleNs(i) - meanNs());
      squares += (double) histogram[i + 1] * offNs * offNs;
    }
    return Math.sqrt(squares / (double) Math.max(1, count));
  }

  private long middleNs(int place) {
    return Math.max(minNs, Math.min(maxNs, middleOf((int) histogram[place])));
  }

  /** A set of another size, with the same mean and shape. This one must not be empty. */
  Durations scaledTo(long otherCount) {
    double factor = (double) otherCount / (double) count;
    long[] pairs = new long[histogram.length];
    int size = 0;
    long seen = 0;
    long given = 0;
    for (int i = 0; i < histogram.length; i += 2) {
      seen += histogram[i + 1];
      long due =
          seen == count ? otherCount : Math.min(otherCount, Math.round(factor * (double) seen));
      if (due > given) {
        pairs[size++] = histogram[i];
        pairs[size++] = due - given;
        given = due;
      }
    }
    return new Durations(
        Math.round(factor * (double) totalNs), minNs, maxNs, Arrays.copyOf(pairs, size));
  }

  /** The same but for the percentiles, in a fraction of the space: all counts are in one bucket. */
  public Durations withoutPercentiles() {
    return count == 0 ? this : new Durations(totalNs, minNs, maxNs, new long[] {0, count});
  }

  private static int bucketOf(long ns) {
    int shift = 63 - PRECISION_BITS - Long.numberOfLeadingZeros(ns | (1L << PRECISION_BITS));
    return (shift << PRECISION_BITS) + (int) (ns >> shift);
  }

  private static long middleOf(int bucket) {
    int shift = Math.max(0, (bucket >> PRECISION_BITS) - 1);
    return ((long) (bucket - (shift << PRECISION_BITS)) << shift) + ((1L << shift) >> 1);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Durations that
        && totalNs == that.totalNs
        && minNs == that.minNs
        && maxNs == that.maxNs
        && Arrays.equals(histogram, that.histogram);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(totalNs) * 31 + Arrays.hashCode(histogram);
  }

  @Override
  public String toString() {
    return count + " in " + totalNs + " ns";
  }

  /** Collects durations, on one thread. Its counts span only the buckets seen so far. */
  public static final class Recorder {
    private static final int MARGIN_BUCKETS = 8;

    private long totalNs;
    private long minNs = Long.MAX_VALUE;
    private long maxNs;
    private int firstBucket;
    private long[] counts = new long[0];

    /** Adds a duration, which must not be negative. */
    public void record(long ns) {
      record(ns, 1);
    }

    /** Adds it a positive number of times. */
    public void record(long ns, long times) {
      int bucket = bucketOf(ns);
      if (bucket < firstBucket || bucket - firstBucket >= counts.length) {
        widen(bucket);
      }
      counts[bucket - firstBucket] += times;
      totalNs += ns * times;
      minNs = Math.min(minNs, ns);
      maxNs = Math.max(maxNs, ns);
    }

    private void widen(int bucket) {
      if (counts.length == 0) {
        firstBucket = bucket;
      }
      int first = Math.min(firstBucket, bucket - MARGIN_BUCKETS);
      long[] wider =
          new long[Math.max(firstBucket + counts.length, bucket + MARGIN_BUCKETS) - first];
      System.arraycopy(counts, 0, wider, firstBucket - first, counts.length);
      firstBucket = first;
      counts = wider;
    }

    public Durations snapshot() {
      long[] pairs = new long[2 * counts.length];
      int size = 0;
      for (int i = 0; i < counts.length; i++) {
        if (counts[i] > 0) {
          pairs[size++] = (long) firstBucket + i;
          pairs[size++] = counts[i];
        }
      }
      return size == 0 ? NONE : new Durations(totalNs, minNs, maxNs, Arrays.copyOf(pairs, size));
    }
  }
}
