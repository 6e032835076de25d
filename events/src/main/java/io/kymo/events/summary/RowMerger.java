package io.kymo.events.summary;

import io.kymo.events.Amounts;
import io.kymo.events.Durations;
import io.kymo.events.Kind;
import io.kymo.events.OpenWork;
import io.kymo.events.ProcessInfo;
import io.kymo.events.RegionPath;
import io.kymo.events.TimingRow;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Adds up one row across processes. */
final class RowMerger {
  private TimingRow total;
  private ProcessInfo slowest;
  private int processes;
  private long minNs = Long.MAX_VALUE;
  private long maxNs;
  private long unfinished;
  private long unfinishedNs;
  private long timed;
  private long marginNs;

  private RowMerger(TimingRow.Key key, ProcessInfo first) {
    total = new TimingRow(key, Durations.NONE, 0, 0);
    slowest = first;
  }

  /** Every row of these processes, costliest first. */
  static List<MergedRow> merge(List<ProcessSummary> processes) {
    Map<TimingRow.Key, RowMerger> mergers = new HashMap<>();
    for (ProcessSummary summary : processes) {
      Function<TimingRow.Key, RowMerger> create = key -> new RowMerger(key, summary.process());
      for (TimingRow row : summary.timing().rows()) {
        // Each process is estimated alone, since ranks differ.
        TimingRow whole = row.estimated();
        long ns = whole.durations().totalNs();
        RowMerger merger = mergers.computeIfAbsent(row.key(), create);
        merger.add(whole, 1, ns, ns, summary.process());
        if (row.sampling() != null) {
          merger.addSampling(row.durations().count(), row.sampling().marginNs(row.durations()));
        }
      }
      Map<Integer, RegionPath> paths = new HashMap<>();
      for (OpenWork open : summary.timing().open()) {
        if (open.kind() == Kind.REGION) {
          RegionPath path = paths.getOrDefault(open.thread(), RegionPath.ROOT).child(open.name());
          paths.put(open.thread(), path);
          RowMerger merger = mergers.computeIfAbsent(TimingRow.Key.ofRegion(path), create);
          merger.unfinished++;
          merger.unfinishedNs =
              Amounts.plus(
                  merger.unfinishedNs, Math.max(0, summary.timing().endNs() - open.sinceNs()));
        }
      }
    }
    return finishAll(mergers, processes.size());
  }

  /** Every row of these parts, as {@link #merge} would give it for all their processes. */
  static List<MergedRow> mergeParts(List<JobTotals> parts) {
    Map<TimingRow.Key, RowMerger> mergers = new HashMap<>();
    int allProcesses = 0;
    for (JobTotals part : parts) {
      int processes = part.processes();
      allProcesses += processes;
      for (MergedRow row : part.rows()) {
        MergedRow.Spread spread = row.spread();
        RowMerger merger =
            mergers.computeIfAbsent(row.key(), key -> new RowMerger(key, spread.slowest()));
        merger.add(row.total(), processes, spread.minNs(), spread.maxNs(), spread.slowest());
        merger.addSampling(row.timed(), row.marginNs());
        merger.unfinished += row.unfinished();
        merger.unfinishedNs = Amounts.plus(merger.unfinishedNs, row.unfinishedNs());
      }
    }
    return finishAll(mergers, allProcesses);
  }

  private static List<MergedRow> finishAll(Map<TimingRow.Key, RowMerger> mergers, int processes) {
    return mergers.values().stream()
        .map(merger -> merger.finish(processes))
        .sorted(
            Comparator.comparingLong(MergedRow::spentNs).reversed().thenComparing(MergedRow::key))
        .toList();
  }

  private void add(TimingRow row, int count, long leastNs, long mostNs, ProcessInfo withMost) {
    total = total.plus(row);
    processes += count;
    minNs = Math.min(minNs, leastNs);
    if (mostNs > maxNs || (mostNs == maxNs && Summary.ORDER.compare(withMost, slowest) < 0)) {
      maxNs = mostNs;
      slowest = withMost;
    }
  }

  /** Margins add up whole, since the correction errs alike in every process. */
  private void addSampling(long moreTimed, long moreMarginNs) {
    timed = Amounts.plus(timed, moreTimed);
    marginNs = Amounts.plus(marginNs, moreMarginNs);
  }

  private MergedRow finish(int allProcesses) {
    long meanNs = Math.round((double) total.durations().totalNs() / allProcesses);
    MergedRow.Spread spread =
        new MergedRow.Spread(processes < allProcesses ? 0 : minNs, meanNs, maxNs, slowest);
    return new MergedRow(total, spread, unfinished, unfinishedNs, timed, marginNs);
  }
}
