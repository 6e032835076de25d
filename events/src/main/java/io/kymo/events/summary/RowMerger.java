package io.kymo.events.summary;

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
        mergers.computeIfAbsent(row.key(), create).add(row, summary.process());
      }
      Map<Integer, RegionPath> paths = new HashMap<>();
      for (OpenWork open : summary.timing().open()) {
        if (open.kind() == Kind.REGION) {
          RegionPath path = paths.getOrDefault(open.thread(), RegionPath.ROOT).child(open.name());
          paths.put(open.thread(), path);
          RowMerger merger = mergers.computeIfAbsent(TimingRow.Key.ofRegion(path), create);
          merger.unfinished++;
          merger.unfinishedNs += Math.max(0, summary.timing().endNs() - open.sinceNs());
        }
      }
    }
    return mergers.values().stream()
        .map(merger -> merger.finish(processes.size()))
        .sorted(
            Comparator.comparingLong(MergedRow::spentNs).reversed().thenComparing(MergedRow::key))
        .toList();
  }

  private void add(TimingRow row, ProcessInfo process) {
    long ns = row.durations().totalNs();
    total = total.plus(row);
    processes++;
    minNs = Math.min(minNs, ns);
    if (ns > maxNs) {
      maxNs = ns;
      slowest = process;
    }
  }

  private MergedRow finish(int allProcesses) {
    long meanNs = Math.round((double) total.durations().totalNs() / allProcesses);
    MergedRow.Spread spread =
        new MergedRow.Spread(processes < allProcesses ? 0 : minNs, meanNs, maxNs, slowest);
    return new MergedRow(total, spread, unfinished, unfinishedNs);
  }
}
