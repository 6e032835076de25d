package io.kymo.sinks.console;

import io.kymo.events.CopyRow;
import io.kymo.events.ProcessState;
import io.kymo.events.SpaceUsage;
import io.kymo.events.Timing;
import io.kymo.events.codec.Labels;
import io.kymo.events.summary.Summary;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/** The tables of memory spaces and deep copies. */
final class MemoryTables {
  private MemoryTables() {}

  private static final int LISTED_VIEWS = 4;
  private static final int LISTED_ROWS = 10;

  static List<String> render(Summary summary) {
    return List.of(spaces(summary), copies(summary));
  }

  private static String spaces(Summary summary) {
    boolean several = summary.processes().size() > 1;
    boolean finished =
        summary.processes().stream().allMatch(p -> p.state() == ProcessState.FINISHED);
    Table table =
        new Table(
            "Memory",
            "<space",
            several ? "highest peak" : "peak",
            "sum of peaks",
            "allocations",
            finished ? "never freed" : "live",
            "<largest at the peak");
    for (SpaceUsage use : summary.spaces().stream().limit(LISTED_ROWS).toList()) {
      String space = DisplayNames.brief(use.space());
      table.row(
          space,
          Units.bytes(summary.maxProcessPeakBytes(use.space())),
          several ? Units.bytes(use.peakBytes()) : "",
          Units.count(use.allocations()),
          Units.bytes(use.liveBytes()),
          views(use.largestAtPeak()));
      if (finished && use.liveAllocations() > 0) {
        table.footnote(
            Units.count(use.liveAllocations())
                + " never freed in "
                + space
                + ": "
                + views(use.largestLive()));
      }
    }
    return table.render();
  }

  /** The first few; Views alike in label and size, as on several ranks, are listed once. */
  static String views(List<SpaceUsage.View> views) {
    return views.stream()
        .map(view -> DisplayNames.brief(view.label()) + " (" + Units.bytes(view.bytes()) + ")")
        .distinct()
        .limit(LISTED_VIEWS)
        .collect(Collectors.joining(", "));
  }

  private static String copies(Summary summary) {
    Table table =
        new Table("Deep copies", "<from", "<to", "calls", "bytes", "total", "bandwidth", "<timing");
    for (CopyRow row : summary.copies().stream().limit(LISTED_ROWS).toList()) {
      OptionalLong rate = row.bytesPerSecond();
      table.row(
          DisplayNames.brief(row.fromSpace()),
          DisplayNames.brief(row.toSpace()),
          Units.count(row.count()),
          Units.bytes(row.bytes()),
          Units.time(row.totalNs()),
          rate.isPresent() ? Units.bytes(rate.getAsLong()) + "/s" : "-",
          row.timing() == Timing.HOST ? "" : Labels.of(row.timing()));
    }
    return table.render();
  }
}
