package io.kymo.events;

import java.util.ArrayList;
import java.util.List;

/**
 * What a summary keeps of one processor's results about one process.
 *
 * @param count how many there were
 * @param latest the last of them, as {@linkplain Result#snapshot snapshots}: at most {@value
 *     #KEPT_RESULTS}, and no more than fit in about 128 KiB, but at least one
 */
public record ResultWindow(
    ProcessInfo process,
    long timeNs,
    long endNs,
    String processor,
    long count,
    List<Result.Plain> latest)
    implements Window {

  public static final int KEPT_RESULTS = 1000;
  private static final long KEPT_SIZE = 128 << 10;

  /** Drops the results that are not kept. */
  public ResultWindow {
    int first = latest.size();
    for (long size = 0; first > 0 && latest.size() - first < KEPT_RESULTS; first--) {
      size += ResultFields.sizeOf(latest.get(first - 1).fields());
      if (size > KEPT_SIZE && first < latest.size()) {
        break;
      }
    }
    latest = List.copyOf(latest.subList(first, latest.size()));
  }

  /** The same, however the results were divided into windows. */
  public ResultWindow plus(ResultWindow later) {
    List<Result.Plain> both =
        new ArrayList<>(later.count > later.latest.size() ? List.of() : latest);
    both.addAll(later.latest);
    return new ResultWindow(
        process,
        Math.min(timeNs, later.timeNs),
        Math.max(endNs, later.endNs),
        processor,
        count + later.count,
        both);
  }
}
