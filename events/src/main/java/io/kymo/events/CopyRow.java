package io.kymo.events;

import java.util.List;
import java.util.OptionalLong;

/** The deep copies from one space to another that were timed in one way. */
public record CopyRow(
    String fromSpace, String toSpace, Timing timing, long count, long bytes, long totalNs) {

  /** Equal for the rows that {@link #plus} may add. */
  public List<Object> key() {
    return List.of(fromSpace, toSpace, timing);
  }

  /** Unknown where only the submission was timed. */
  public OptionalLong bytesPerSecond() {
    return timing == Timing.LAUNCH || totalNs <= 0
        ? OptionalLong.empty()
        : OptionalLong.of(Math.round(bytes * 1e9 / totalNs));
  }

  public CopyRow plus(CopyRow other) {
    return new CopyRow(
        fromSpace,
        toSpace,
        timing,
        count + other.count,
        SpaceUsage.addBytes(bytes, other.bytes),
        totalNs + other.totalNs);
  }
}
