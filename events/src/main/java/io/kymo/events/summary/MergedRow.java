package io.kymo.events.summary;

import io.kymo.events.Amounts;
import io.kymo.events.Durations;
import io.kymo.events.ProcessInfo;
import io.kymo.events.TimingRow;

/**
 * A row over all processes.
 *
 * @param spread how its total time differs between them
 * @param unfinished visits to a region that have not ended, which {@code total} leaves out
 * @param unfinishedNs how long those have lasted
 * @param timed for a sampled row, the launches that {@code total} is estimated from
 * @param marginNs for a sampled row, how far its total may be off
 */
public record MergedRow(
    TimingRow total, Spread spread, long unfinished, long unfinishedNs, long timed, long marginNs) {

  /** Total time per process, where a process that never ran the row counts as 0. */
  public record Spread(long minNs, long meanNs, long maxNs, ProcessInfo slowest) {}

  public TimingRow.Key key() {
    return total.key();
  }

  public Durations durations() {
    return total.durations();
  }

  /** All the time spent in it, finished or not. */
  public long spentNs() {
    return Amounts.plus(durations().totalNs(), unfinishedNs);
  }

  public long lowNs() {
    return Math.max(0, durations().totalNs() - marginNs);
  }

  public long highNs() {
    return Amounts.plus(durations().totalNs(), marginNs);
  }
}
