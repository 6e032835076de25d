package io.kymo.sinks.console;

import io.kymo.events.Counts;
import io.kymo.events.Kind;
import io.kymo.events.TimingRow;
import io.kymo.events.summary.Coverage;
import io.kymo.events.summary.GpuShare;
import io.kymo.events.summary.MergedRow;
import io.kymo.events.summary.ProcessSummary;
import io.kymo.events.summary.Summary;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The report's first and last lines: what ran, where its time went, and what was lost. */
final class Overview {
  private Overview() {}

  private static final int BAR_WIDTH = 40;
  private static final int LISTED = 3;
  private static final int LISTED_GPUS = 8;

  static String heading(Summary summary, String mergeCommand) {
    List<ProcessSummary> processes = summary.processes();
    List<Coverage> jobs = summary.coverage();
    long longestNs = processes.stream().mapToLong(ProcessSummary::wallNs).max().orElse(0);
    StringBuilder text = new StringBuilder("Kymo: ");
    text.append(
        some(processes.stream().map(p -> p.command().isEmpty() ? "a program" : p.command())));
    text.append(processes.size() > 1 ? " ran for up to " : " ran for ");
    text.append(Units.time(longestNs)).append(", ").append(extent(processes, jobs));
    text.append(" on ").append(some(processes.stream().map(p -> p.process().host())));
    text.append(jobs.size() == 1 ? " (job " : " (jobs ")
        .append(some(jobs.stream().map(Coverage::job)))
        .append(")\n");
    boolean sizeUnknown = jobs.stream().anyMatch(job -> job.jobRanks() == null);
    if (!mergeCommand.isEmpty() && (sizeUnknown || jobs.stream().anyMatch(Coverage::isPartial))) {
      text.append("For the whole job: ").append(DisplayNames.printable(mergeCommand)).append('\n');
    }
    return text.toString();
  }

  private static String extent(List<ProcessSummary> processes, List<Coverage> jobs) {
    String all = Units.count(processes.size(), "process", "processes");
    String ofJobs = jobs.size() > 1 ? " of " + jobs.size() + " jobs" : "";
    if (jobs.stream().allMatch(job -> job.jobRanks() == null)) {
      return all + ofJobs;
    }
    long seen = jobs.stream().mapToLong(Coverage::ranks).sum();
    long whole =
        jobs.stream().mapToLong(j -> j.jobRanks() == null ? j.ranks() : j.jobRanks()).sum();
    String ranks = Units.count(seen) + " of " + Units.count(whole, "rank", "ranks") + ofJobs;
    return seen == processes.size() ? ranks : ranks + " in " + all;
  }

  private static String some(Stream<String> names) {
    List<String> distinct = names.distinct().sorted().map(DisplayNames::brief).toList();
    String listed = String.join(", ", distinct.subList(0, Math.min(LISTED, distinct.size())));
    return distinct.size() > LISTED
        ? listed + " and " + (distinct.size() - LISTED) + " more"
        : listed;
  }

  static String whereTimeWent(Summary summary) {
    Map<String, Long> parts = new LinkedHashMap<>();
    long wholeNs = summary.wholeNs();
    long restNs = wholeNs;
    for (MergedRow row : summary.rows(kind -> kind != Kind.REGION && kind != Kind.SECTION)) {
      parts.merge(part(row.key()), row.total().selfNs(), Long::sum);
      restNs -= row.total().selfNs();
    }
    boolean onDevice = summary.rows().stream().anyMatch(TimeTables::isOnDevice);
    String title = onDevice ? "Where the host's time went" : "Where the time went";
    if (wholeNs > summary.wallNs()) {
      title += " (added over overlapping threads)";
    } else if (summary.processes().size() > 1) {
      title += " (times here and below are added over all processes)";
    }
    Table table = new Table(title, "", "", "<", "<");
    BiConsumer<String, Long> addRow =
        (name, ns) ->
            table.row(
                Units.percent(ns, wholeNs),
                Units.time(ns),
                name,
                "#".repeat((int) Math.round(BAR_WIDTH * (double) ns / Math.max(1, wholeNs))));
    parts.entrySet().stream()
        .filter(part -> part.getValue() > 0)
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .forEach(part -> addRow.accept(part.getKey(), part.getValue()));
    addRow.accept("everything else", restNs);
    return table.render();
  }

  private static String part(TimingRow.Key key) {
    if (key.kind() == Kind.FENCE) {
      return "fences";
    }
    String work = key.kind() == Kind.COPY ? "deep copies" : "kernels";
    return switch (key.timing()) {
      case HOST -> work;
      case FENCED -> work + ", fenced";
      case DEVICE, SAMPLED -> "launching or awaiting " + work;
      case LAUNCH -> "launching " + work;
    };
  }

  static String gpus(Summary summary) {
    List<GpuShare> gpus = new ArrayList<>(summary.gpus());
    gpus.sort(Comparator.comparingDouble(GpuShare::share));
    Table table = new Table("GPUs (overlap counted once)", "busy", "time", "<host", "<gpu");
    int skipped = gpus.size() - LISTED_GPUS;
    if (skipped > 0) {
      gpus.subList(LISTED_GPUS / 2, LISTED_GPUS / 2 + skipped).clear();
      table.footnote(
          "... and "
              + Units.count(skipped)
              + " between the least and the most busy; --summary lists all");
    }
    for (GpuShare gpu : gpus) {
      table.row(
          Units.percent(Math.min(gpu.busyNs(), gpu.wallNs()), gpu.wallNs()),
          Units.time(gpu.busyNs()),
          DisplayNames.brief(gpu.host()),
          DisplayNames.brief(gpu.gpu()));
    }
    return table.render();
  }

  static String accounts(Counts counts) {
    StringJoiner waits =
        new StringJoiner(", ", "waited ", "").setEmptyValue("never waited for Kymo");
    counts
        .blockedNs()
        .forEach(
            (on, ns) ->
                waits.add(
                    Units.time(ns) + " for " + (on.isEmpty() ? "Kymo" : DisplayNames.brief(on))));
    return Units.count(counts.received(), "callback", "callbacks")
        + " received, "
        + Units.count(counts.dropped())
        + " dropped, "
        + Units.count(counts.unmatched())
        + " unmatched. The application "
        + waits
        + ".\n";
  }
}
