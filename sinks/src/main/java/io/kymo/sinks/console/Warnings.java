package io.kymo.sinks.console;

import io.kymo.events.Counts;
import io.kymo.events.OpenWork;
import io.kymo.events.ProcessState;
import io.kymo.events.SpaceUsage;
import io.kymo.events.codec.Labels;
import io.kymo.events.summary.ProcessSummary;
import io.kymo.events.summary.Summary;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * What a reader must know before trusting the figures: losses, and processes that did not finish.
 */
final class Warnings {
  private Warnings() {}

  private static final int LISTED_PROCESSES = 4;
  private static final int LISTED_THREADS = 4;
  private static final int LISTED_LEVELS = 8;
  private static final int LISTED_NOTICES = 12;

  static String render(Summary summary) {
    StringBuilder text = new StringBuilder();
    Counts counts = summary.counts();
    if (counts.dropped() > 0) {
      text.append("! ").append(Units.count(counts.dropped())).append(" callbacks (");
      text.append(Units.percent(counts.dropped(), counts.received() + counts.dropped()));
      text.append(") were dropped. Counts and times below are too low, and memory may be off.\n");
    }
    if (counts.untimed() > 0) {
      text.append("! The device time of ")
          .append(Units.count(counts.untimed(), "launch", "launches"));
      text.append(
          " was dropped or cut off. Kokkos's are in \"launch\" rows; device totals are too low.\n");
    }
    summary.processes().stream()
        .flatMap(process -> process.notices().stream())
        .distinct()
        .limit(LISTED_NOTICES)
        .forEach(notice -> text.append("! ").append(DisplayNames.printable(notice)).append('\n'));
    List<ProcessSummary> troubled =
        summary.processes().stream()
            .filter(p -> p.state() != ProcessState.FINISHED || !p.timing().open().isEmpty())
            .sorted(Comparator.comparingLong(Warnings::unixEndMs))
            .toList();
    troubled.stream().limit(LISTED_PROCESSES).forEach(process -> describe(process, text));
    if (troubled.size() > LISTED_PROCESSES) {
      text.append("! Likewise ");
      text.append(Units.count(troubled.size() - LISTED_PROCESSES, "process", "processes"));
      text.append(" that ended later; --summary lists them.\n");
    }
    return text.toString();
  }

  /** The first to die is usually the cause. */
  private static long unixEndMs(ProcessSummary process) {
    return process.process().epochSeconds() * 1000 + process.timing().endNs() / 1_000_000;
  }

  private static void describe(ProcessSummary process, StringBuilder text) {
    text.append("! ").append(Units.process(process.process())).append(' ');
    text.append(
        process.cause().isEmpty()
            ? "was still running when last seen"
            : DisplayNames.printable(process.cause()));
    text.append(process.timing().open().isEmpty() ? ".\n" : ", with work unfinished:\n");
    Map<Integer, List<OpenWork>> threads = new TreeMap<>();
    for (OpenWork open : process.timing().open()) {
      threads.computeIfAbsent(open.thread(), thread -> new ArrayList<>()).add(open);
    }
    threads.values().stream()
        .limit(LISTED_THREADS)
        .forEach(stack -> describeStack(stack, process.timing().endNs(), text));
    if (process.state() != ProcessState.FINISHED) {
      for (SpaceUsage use : process.memory().spaces()) {
        if (!use.largestLive().isEmpty()) {
          text.append("    largest live Views in ").append(DisplayNames.brief(use.space()));
          text.append(": ").append(MemoryTables.views(use.largestLive())).append('\n');
        }
      }
    }
  }

  private static void describeStack(List<OpenWork> stack, long endNs, StringBuilder text) {
    List<OpenWork> innermost =
        stack.subList(Math.max(0, stack.size() - LISTED_LEVELS), stack.size());
    DisplayNames names = new DisplayNames(innermost.stream().map(OpenWork::name).toList());
    StringJoiner path =
        new StringJoiner(" > ", innermost.size() < stack.size() ? "... > " : "", "");
    for (OpenWork open : innermost) {
      path.add(names.of(open.name()) + " (" + Labels.of(open.kind()) + ")");
    }
    long forNs = endNs - stack.get(stack.size() - 1).sinceNs();
    text.append("    ")
        .append(path)
        .append(forNs > 0 ? ", for at least " + Units.time(forNs) : "")
        .append('\n');
  }
}
