package io.kymo.deployment;

import io.kymo.emitter.Job;
import io.kymo.sinks.kafka.Outbox;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gets a job's report, and the news of its wait for Kafka, to somebody. */
final class JobDelivery {
  /** With no wrapper the application itself waits, in finalize, which has promised to be brief. */
  private static final Duration UNWRAPPED_WAIT = Duration.ofSeconds(5);

  /** A scheduler that has told the collector to stop soon kills it. */
  private static final Duration STOPPED_WAIT = Duration.ofSeconds(8);

  private static final Duration FIRST_NEWS = Duration.ofSeconds(2);
  private static final Duration NEWS_PERIOD = Duration.ofSeconds(4);

  private final Job job;
  private final KafkaOptions kafka;
  private Duration nextNews = FIRST_NEWS;
  private boolean finished;

  JobDelivery(Job job, KafkaOptions kafka) {
    this.job = job;
    this.kafka = kafka;
  }

  /** The report goes first, so that it does not wait for the broker. */
  void deliver(String report, @Nullable Outbox outbox) throws IOException {
    if (outbox == null) {
      say(report, true);
      return;
    }
    try {
      say(report, false);
    } finally {
      say(drain(outbox), true);
    }
  }

  private String drain(Outbox outbox) throws IOException {
    Duration held = job.isWrapped() ? Outbox.DRAIN_LIMIT : UNWRAPPED_WAIT;
    outbox.drain(
        waited -> {
          try {
            keepInformed(outbox, waited, held);
          } catch (IOException e) {
            // News is not worth failing for.
          }
          return waited.compareTo(job.isStopped() ? STOPPED_WAIT : Outbox.DRAIN_LIMIT) < 0;
        });
    Outbox.Receipt receipt = outbox.close();
    List<String> lines = new ArrayList<>();
    if (job.printsReport() && !finished && !job.isStopped()) {
      lines.addAll(Receipts.achievements(receipt));
    }
    lines.addAll(Receipts.troubles(receipt, kafka.cluster, kafka.spool));
    return Messages.lines(lines);
  }

  private void keepInformed(Outbox outbox, Duration waited, Duration held) throws IOException {
    int percent = (int) (100 * outbox.progress());
    if (finished) {
      return;
    } else if (!job.isWrapped() && waited.compareTo(held) >= 0) {
      finished = true;
      job.finish(
          Messages.lines(
              List.of(
                  "Kafka has %d%%. The collector goes on for a while, and leaves the rest in the spool for: %s"
                      .formatted(percent, kafka.spool.flushCommand(kafka.cluster)))));
    } else if (waited.compareTo(nextNews) >= 0 && job.printsReport()) {
      nextNews = nextNews.plus(NEWS_PERIOD);
      job.tell(
          "kymo: waiting for Kafka, which has "
              + percent
              + "%. Ctrl-C leaves the rest in the spool.\n");
    }
  }

  private void say(String text, boolean last) throws IOException {
    boolean printed = false;
    try {
      printed = !finished && (last ? job.finish(text) : job.tell(text));
    } finally {
      if (!printed && !text.isEmpty() && !text.equals(Messages.NOBODY_ATTACHED)) {
        SavedReports.save(job, text);
      }
    }
  }
}
