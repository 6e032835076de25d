package io.kymo.sinks.console;

import io.kymo.events.Durations;
import io.kymo.events.Kind;
import io.kymo.events.RegionPath;
import io.kymo.events.Timing;
import io.kymo.events.codec.Labels;
import io.kymo.events.summary.MergedRow;
import io.kymo.events.summary.Summary;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The tables of kernels, ranks, regions, sections and fences. */
final class TimeTables {
  private static final int LISTED_KERNELS = 15;
  private static final int LISTED_REGIONS = 30;
  private static final int LISTED_OTHERS = 5;
  private static final int INDENT_LIMIT = 20;

  /** What a launch or a fence may take without any wait. */
  private static final long CALL_NS = 5000;

  private final Summary summary;
  private final long wholeNs;
  private final List<MergedRow> kernels;
  private final DisplayNames kernelNames;

  TimeTables(Summary summary) {
    this.summary = summary;
    wholeNs = summary.wholeNs();
    kernels = summary.rows(Kind::isKernel);
    kernelNames = namesOf(first(kernels, LISTED_KERNELS));
  }

  List<String> render() {
    return List.of(
        kernels(),
        acrossRanks(),
        regions(),
        totals("Sections", summary.rows(Kind.SECTION::equals)),
        totals("Fences", summary.rows(Kind.FENCE::equals)));
  }

  private String kernels() {
    Table table =
        new Table(
            "Kernels", "share", "total", "+/-", "calls", "timed", "mean", "min", "p50", "p99",
            "max", "<kind", "<timing", "<name");
    List<MergedRow> listed = first(kernels, LISTED_KERNELS);
    boolean allHost = kernels.stream().allMatch(row -> row.key().timing() == Timing.HOST);
    for (MergedRow row : listed) {
      Durations durations = row.durations();
      table.row(
          Units.percent(isOnDevice(row) ? durations.totalNs() : row.total().selfNs(), wholeNs),
          Units.time(durations.totalNs()),
          row.key().timing() == Timing.SAMPLED ? Units.time(row.marginNs()) : "",
          Units.count(durations.count()),
          row.key().timing() == Timing.SAMPLED ? Units.count(row.timed()) : "",
          Units.time(durations.meanNs()),
          Units.time(durations.minNs()),
          Units.time(durations.percentileNs(50)),
          Units.time(durations.percentileNs(99)),
          Units.time(durations.maxNs()),
          Labels.of(row.key().kind()),
          allHost ? "" : Labels.of(row.key().timing()),
          kernelNames.of(row.key().name()) + flags(row));
    }
    noteUnlisted(table, kernels, listed.size());
    listed.stream()
        .map(row -> row.key().timing())
        .distinct()
        .sorted()
        .filter(timing -> timing != Timing.HOST)
        .forEach(timing -> table.footnote(Labels.of(timing) + ": " + meaning(timing)));
    if (listed.stream().anyMatch(row -> row.key().kind() == Kind.NATIVE)) {
      table.footnote(
          "native: GPU work from outside Kokkos's kernels and copies, such as a library's or a graph's.");
    }
    long unexplainedNs = unexplainedWaitNs();
    if (unexplainedNs > 0) {
      table.footnote(
          "! The host waited "
              + Units.time(unexplainedNs)
              + " longer than these times explain. The GPU ran other work, or slow launches that no sample met.");
    }
    return table.render();
  }

  /** Waits are the one sign of what sampling has missed. */
  private long unexplainedWaitNs() {
    if (kernels.stream().noneMatch(row -> row.key().timing() == Timing.SAMPLED)) {
      return 0;
    }
    long waitedNs = 0;
    long explainedNs = 0;
    for (MergedRow row : summary.rows(kind -> kind.isKernel() || kind == Kind.FENCE)) {
      boolean isFence = row.key().kind() == Kind.FENCE;
      if (isFence || row.key().timing() != Timing.HOST) {
        waitedNs += row.total().selfNs();
        explainedNs += (isFence ? 0 : row.highNs()) + CALL_NS * row.durations().count();
      }
    }
    long unexplainedNs = Math.min(waitedNs, summary.wallNs()) - explainedNs;
    return unexplainedNs > summary.wallNs() / 20 ? unexplainedNs : 0;
  }

  private static String meaning(Timing timing) {
    return switch (timing) {
      case HOST -> "timed by the calling thread.";
      case DEVICE -> "the GPU's own times, with no fence. Streams and processes may overlap.";
      case SAMPLED ->
          "calls are exact; times are estimated from the timed ones, and +/- is a 95% interval.";
      case FENCED -> "Kymo fenced around each launch, and the time includes one fence.";
      case LAUNCH -> "only the time to submit the kernel, not the time that it ran.";
    };
  }

  /** Whether its time ran beside the host's, and is no part of it. */
  static boolean isOnDevice(MergedRow row) {
    return row.key().timing() == Timing.DEVICE || row.key().timing() == Timing.SAMPLED;
  }

  private String acrossRanks() {
    if (summary.processes().size() < 2) {
      return "";
    }
    Table table =
        new Table(
            "Kernel totals per process", "min", "mean", "max", "max/mean", "<slowest", "<name");
    for (MergedRow row : first(kernels, LISTED_OTHERS)) {
      MergedRow.Spread spread = row.spread();
      table.row(
          Units.time(spread.minNs()),
          Units.time(spread.meanNs()),
          Units.time(spread.maxNs()),
          Units.fixed((double) spread.maxNs() / Math.max(1, spread.meanNs()), 2),
          Units.process(spread.slowest()),
          kernelNames.of(row.key().name())
              + (row.key().timing() == Timing.LAUNCH || row.key().timing() == Timing.SAMPLED
                  ? " (" + Labels.of(row.key().timing()) + ")"
                  : ""));
    }
    return table.render();
  }

  private String regions() {
    List<MergedRow> regions = new ArrayList<>(summary.rows(Kind.REGION::equals));
    regions.sort(Comparator.comparingLong(row -> -Math.max(row.spentNs(), row.total().deviceNs())));
    List<MergedRow> listed = first(regions, LISTED_REGIONS);
    Set<RegionPath> paths = new HashSet<>();
    listed.forEach(row -> paths.add(row.key().path()));
    Map<RegionPath, List<MergedRow>> inside = new HashMap<>();
    for (MergedRow row : listed) {
      // After a filter or a gap, the region around one may have no row.
      RegionPath parent = row.key().parent();
      while (parent.depth() > 0 && !paths.contains(parent)) {
        parent = parent.parent();
      }
      inside.computeIfAbsent(parent, path -> new ArrayList<>()).add(row);
    }
    Table table = new Table("Regions", "share", "total", "self", "device", "calls", "<name");
    addRegions(table, inside, RegionPath.ROOT, 0, namesOf(listed));
    if (listed.stream().anyMatch(row -> row.total().deviceNs() > 0)) {
      table.footnote(
          "device: the GPU's time for the work launched in it. The other times are the host's.");
    }
    if (regions.size() > listed.size()) {
      table.footnote("... and " + Units.count(regions.size() - listed.size()) + " more");
    }
    return table.render();
  }

  private void addRegions(
      Table table,
      Map<RegionPath, List<MergedRow>> inside,
      RegionPath parent,
      int level,
      DisplayNames names) {
    for (MergedRow row : inside.getOrDefault(parent, List.of())) {
      table.row(
          Units.percent(Math.min(row.spentNs(), wholeNs), wholeNs),
          Units.time(row.spentNs()),
          row.durations().count() == 0 ? "-" : Units.time(row.total().selfNs()),
          row.total().deviceNs() > 0 ? Units.time(row.total().deviceNs()) : "",
          Units.count(row.durations().count() + row.unfinished()),
          "  ".repeat(Math.min(level, INDENT_LIMIT))
              + (row.key().parent().equals(parent) ? "" : ".../")
              + names.of(row.key().name())
              + flags(row));
      addRegions(table, inside, row.key().path(), level + 1, names);
    }
  }

  private static String totals(String title, List<MergedRow> rows) {
    Table table = new Table(title, "total", "calls", "mean", "max", "<name");
    List<MergedRow> listed = first(rows, LISTED_OTHERS);
    DisplayNames names = namesOf(listed);
    for (MergedRow row : listed) {
      table.row(
          Units.time(row.durations().totalNs()),
          Units.count(row.durations().count()),
          Units.time(row.durations().meanNs()),
          Units.time(row.durations().maxNs()),
          names.of(row.key().name()) + flags(row));
    }
    noteUnlisted(table, rows, listed.size());
    return table.render();
  }

  private static void noteUnlisted(Table table, List<MergedRow> rows, int listed) {
    if (rows.size() > listed) {
      table.footnote(
          "... and "
              + Units.count(rows.size() - listed)
              + " more, of at most "
              + Units.time(rows.get(listed).spentNs())
              + " each; --csv lists all");
    }
  }

  private static String flags(MergedRow row) {
    return (row.unfinished() > 0 ? "  [unfinished]" : "")
        + (row.total().incomplete() > 0 ? "  [incomplete]" : "");
  }

  private static List<MergedRow> first(List<MergedRow> rows, int count) {
    return rows.subList(0, Math.min(count, rows.size()));
  }

  private static DisplayNames namesOf(List<MergedRow> rows) {
    return new DisplayNames(rows.stream().map(row -> row.key().name()).toList());
  }
}
