package io.kymo.events.summary;

import io.kymo.events.CopyRow;
import io.kymo.events.Counts;
import io.kymo.events.Kind;
import io.kymo.events.ProcessInfo;
import io.kymo.events.SpaceUsage;
import io.kymo.events.TimingRow;
import io.kymo.events.TuningDecision;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The totals of any set of processes. The order in which they came does not matter. */
public final class Summary {
  static final Comparator<ProcessInfo> ORDER =
      Comparator.comparing(ProcessInfo::job)
          .thenComparingInt(process -> process.rank() == null ? -1 : process.rank())
          .thenComparing(ProcessInfo::host)
          .thenComparingLong(ProcessInfo::pid)
          .thenComparing(ProcessInfo::id);

  private final List<ProcessSummary> processes;
  private final List<MergedRow> rows;

  Summary(List<ProcessSummary> unordered) {
    processes =
        unordered.stream().sorted(Comparator.comparing(ProcessSummary::process, ORDER)).toList();
    rows = RowMerger.merge(processes);
  }

  /** By job and rank. */
  public List<ProcessSummary> processes() {
    return processes;
  }

  /** Every row, costliest first. */
  public List<MergedRow> rows() {
    return rows;
  }

  public List<MergedRow> rows(Predicate<Kind> kinds) {
    return rows.stream().filter(row -> kinds.test(row.key().kind())).toList();
  }

  public Counts counts() {
    Counts counts = Counts.NONE;
    for (ProcessSummary process : processes) {
      counts = counts.plus(process.timing().counts());
    }
    return counts;
  }

  /** The processes' lifetimes, added. */
  public long wallNs() {
    return processes.stream().mapToLong(ProcessSummary::wallNs).sum();
  }

  /**
   * What a row's self time is a share of: {@link #wallNs}, or the sum of all self times where
   * threads that overlap make that larger.
   */
  public long wholeNs() {
    long whole = 0;
    for (ProcessSummary process : processes) {
      long busyNs = process.timing().rows().stream().mapToLong(TimingRow::selfNs).sum();
      whole += Math.max(process.wallNs(), busyNs);
    }
    return whole;
  }

  /** By name. */
  public List<SpaceUsage> spaces() {
    Map<String, SpaceUsage> spaces = new TreeMap<>();
    for (ProcessSummary process : processes) {
      process.memory().spaces().forEach(use -> spaces.merge(use.space(), use, SpaceUsage::plus));
    }
    return List.copyOf(spaces.values());
  }

  /** The highest peak that any one process reached in the space. */
  public long maxProcessPeakBytes(String space) {
    return processes.stream()
        .flatMap(process -> process.memory().spaces().stream())
        .filter(use -> use.space().equals(space))
        .mapToLong(SpaceUsage::peakBytes)
        .max()
        .orElse(0);
  }

  /** Most bytes first. */
  public List<CopyRow> copies() {
    Map<List<Object>, CopyRow> copies = new LinkedHashMap<>();
    for (ProcessSummary process : processes) {
      process.memory().copies().forEach(row -> copies.merge(row.key(), row, CopyRow::plus));
    }
    return copies.values().stream()
        .sorted(Comparator.comparingLong(CopyRow::bytes).reversed())
        .toList();
  }

  /** By the processors' names. */
  public List<ProcessorResults> results() {
    return ProcessorResults.of(processes);
  }

  /** Those on which the device has timed work, by host. */
  public List<GpuShare> gpus() {
    return GpuShare.of(processes);
  }

  public EnergyTotals energy() {
    return EnergyTotals.of(
        processes.stream().flatMap(process -> process.energy().stream()).toList());
  }

  /** The latest decision on each problem, for each job and node; those searched longest first. */
  public List<TuningDecision> tuning() {
    Map<List<String>, TuningDecision> latest = new LinkedHashMap<>();
    for (ProcessSummary summary : processes) {
      for (TuningDecision decision : summary.tuning()) {
        List<String> key =
            List.of(
                decision.process().job(),
                decision.process().host(),
                summary.command(),
                decision.problem());
        latest.merge(key, decision, (one, other) -> other.timeNs() > one.timeNs() ? other : one);
      }
    }
    return latest.values().stream()
        .sorted(Comparator.comparingLong(TuningDecision::searchNs).reversed())
        .toList();
  }

  /** One entry per job. */
  public List<Coverage> coverage() {
    return Coverage.ofEach(processes.stream().map(ProcessSummary::process).toList());
  }
}
