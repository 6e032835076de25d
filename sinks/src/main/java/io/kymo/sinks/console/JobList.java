package io.kymo.sinks.console;

import io.kymo.events.codec.Labels;
import io.kymo.events.summary.Coverage;
import io.kymo.events.summary.JobTotals;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.TreeSet;

/** Lists jobs for a person to choose from. It holds no terminal control characters. */
public final class JobList {
  private JobList() {}

  public static String render(String title, List<JobTotals> jobs) {
    DateTimeFormatter clock =
        DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss").withZone(ZoneId.systemDefault());
    Table table =
        new Table(title, "<job", "<started", "seconds", "<state", "ranks", "hosts", "<command");
    for (JobTotals job : jobs) {
      Coverage coverage = job.coverage();
      table.row(
          DisplayNames.printable(job.job()),
          clock.format(Instant.ofEpochSecond(Math.max(0, Math.min(job.startSeconds(), 1L << 37)))),
          Units.count(job.endSeconds() - job.startSeconds()),
          Labels.of(job.state()),
          coverage.ranks() + (coverage.isPartial() ? " of " + coverage.jobRanks() : ""),
          Units.count(coverage.hosts()),
          DisplayNames.brief(String.join(", ", new TreeSet<>(job.commands()))));
    }
    return table.render();
  }
}
