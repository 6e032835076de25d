package io.kymo.deployment;

import io.kymo.events.Batch;
import io.kymo.events.codec.FormatException;
import io.kymo.events.summary.JobTotals;
import io.kymo.sinks.console.JobList;
import io.kymo.sinks.kafka.Cluster;
import io.kymo.sinks.kafka.KafkaSource;
import io.kymo.sinks.kafka.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The part of {@code kymo report} that reads from Kafka. */
final class KafkaReport {
  private final KafkaOptions options;
  private final Cluster cluster;
  private final @Nullable Duration since;
  final KafkaSource source;

  KafkaReport(KafkaOptions options, @Nullable Duration since) {
    this.options = options;
    this.since = since;
    cluster = options.cluster.cluster();
    source = new KafkaSource(cluster, since == null ? null : Instant.now().minus(since));
  }

  String listJobs() {
    List<JobTotals> jobs;
    try (Progress unused = Progress.percent("read", source::progress)) {
      jobs = source.jobs();
    }
    String place = cluster.name(Topic.SUMMARIES) + " at " + cluster.servers();
    return jobs.isEmpty()
        ? "No job is in "
            + place
            + (since == null ? "" : " for that time")
            + ". Check --kafka-prefix. A job that sent only events is not listed.\n"
        : JobList.render("Jobs in " + place, jobs)
            + "For one of them: kymo report "
            + options.cluster.asArguments(true)
            + " --job JOB\n";
  }

  /**
   * The summaries, unless single events are needed: they give the same totals from a thousandth of
   * the records, and stay exact where events were shed.
   */
  Flux<Batch> batches(JobNames jobs, boolean needsEvents, boolean follow) {
    Topic topic =
        options.only != null ? options.only : needsEvents ? Topic.EVENTS : Topic.SUMMARIES;
    if (follow) {
      System.err.print(
          Messages.lines(
              List.of(
                  "following job "
                      + jobs
                      + " in "
                      + cluster.name(topic)
                      + "; Ctrl-C reports what has come")));
      Interruption.onSignal(source::stop);
    }
    Flux<Batch> batches = follow ? source.follow(topic, jobs) : source.read(topic, jobs);
    if (options.only == null && topic == Topic.SUMMARIES && !follow) {
      batches = batches.switchIfEmpty(source.read(Topic.EVENTS, jobs));
    }
    String advice =
        topic == Topic.EVENTS
            ? "A run with --kafka-only summaries sends no events."
            : "Without --job, this command lists the jobs.";
    return batches.switchIfEmpty(
        Mono.error(
            () ->
                new FormatException(
                    "no process of job %s is in %s at %s. %s"
                        .formatted(jobs, cluster.name(topic), cluster.servers(), advice))));
  }
}
