package io.kymo.events;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * One memory space since the process began. Across processes every figure is a sum, so the peak is
 * then an upper bound: the processes need not have peaked together.
 *
 * @param unknownFrees frees of addresses that were not live; they change no other figure
 * @param largestAtPeak largest first, at most {@link #LISTED_VIEWS}
 * @param largestLive likewise; at the end of a run, these were never freed
 */
public record SpaceUsage(
    String space,
    long peakBytes,
    long liveBytes,
    long liveAllocations,
    long allocations,
    long unknownFrees,
    List<View> largestAtPeak,
    List<View> largestLive) {

  public static final int LISTED_VIEWS = 10;

  /** One allocation. */
  public record View(String label, long bytes) {}

  public SpaceUsage {
    largestAtPeak = List.copyOf(largestAtPeak);
    largestLive = List.copyOf(largestLive);
  }

  /** Adds the same space of another process. */
  public SpaceUsage plus(SpaceUsage other) {
    return new SpaceUsage(
        space,
        addBytes(peakBytes, other.peakBytes),
        addBytes(liveBytes, other.liveBytes),
        liveAllocations + other.liveAllocations,
        allocations + other.allocations,
        unknownFrees + other.unknownFrees,
        largest(largestAtPeak, other.largestAtPeak),
        largest(largestLive, other.largestLive));
  }

  static long addBytes(long a, long b) {
    return a + b < 0 ? Long.MAX_VALUE : a + b;
  }

  private static List<View> largest(List<View> a, List<View> b) {
    return Stream.concat(a.stream(), b.stream())
        .sorted(Comparator.comparingLong(View::bytes).reversed().thenComparing(View::label))
        .limit(LISTED_VIEWS)
        .toList();
  }
}
