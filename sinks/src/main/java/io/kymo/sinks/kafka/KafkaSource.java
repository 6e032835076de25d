package io.kymo.sinks.kafka;

import io.kymo.events.Batch;
import io.kymo.events.Counts;
import io.kymo.events.Event;
import io.kymo.events.Notice;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessStarted;
import io.kymo.events.TimingWindow;
import io.kymo.events.Window;
import io.kymo.events.summary.JobTotals;
import io.kymo.events.summary.ProcessSummary;
import io.kymo.events.summary.Summarizer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * Jobs that collectors have sent to Kafka, as the stream that they saw. It takes either format,
 * drops repeats, and states in a {@link Notice} what it had to skip.
 *
 * <p>It reads on the subscriber's thread, on demand. What keeps it from reading ends the stream in
 * a {@link KafkaFailure}.
 */
public final class KafkaSource {
  /** Lets the last records of other partitions come. */
  private static final long SETTLE_NS = 500_000_000;

  /** How long ranks that never show are waited for, once all the others have ended. */
  private static final long ABSENT_RANKS_NS = 30_000_000_000L;

  /** A process sends every second, even if it hangs. */
  private static final long SILENCE_NS = 300_000_000_000L;

  private final Cluster cluster;
  private final @Nullable Instant since;
  private volatile boolean stopped;
  private volatile double progress;

  public KafkaSource(Cluster cluster) {
    this(cluster, null);
  }

  /** Passes over the records that were sent before a time, if one is given. */
  public KafkaSource(Cluster cluster, @Nullable Instant since) {
    this.cluster = cluster;
    this.since = since;
  }

  /** What the topic holds now of the jobs whose names pass; nothing if there is no such topic. */
  public Flux<Batch> read(Topic topic, Predicate<String> jobs) {
    return stream(topic, jobs, false);
  }

  /**
   * Like {@link #read}, but waits for the jobs to start, and goes on until they have ended or have
   * sent nothing for five minutes.
   */
  public Flux<Batch> follow(Topic topic, Predicate<String> jobs) {
    return stream(topic, jobs, true);
  }

  /** Every job in the summaries topic, oldest first, without its rows and counts. */
  public List<JobTotals> jobs() {
    Summarizer processes = new Summarizer();
    Map<String, List<JobTotals>> byJob = new HashMap<>();
    read(Topic.SUMMARIES, job -> true)
        .map(batch -> batch.mapNonKernels(KafkaSource::extentOnly))
        .doOnNext(processes::add)
        .blockLast();
    for (ProcessSummary process : processes.processes()) {
      byJob
          .computeIfAbsent(process.process().job(), job -> new ArrayList<>())
          .add(JobTotals.of(process));
    }
    return byJob.values().stream()
        .map(JobTotals::merge)
        .sorted(Comparator.comparingLong(JobTotals::startSeconds).thenComparing(JobTotals::job))
        .toList();
  }

  private static Event extentOnly(Event event) {
    if (event instanceof ProcessStarted || event instanceof ProcessEnded) {
      return event;
    }
    long endNs = event instanceof Window window ? window.endNs() : event.timeNs();
    return new TimingWindow(
        event.process(), event.timeNs(), endNs, Counts.NONE, List.of(), List.of());
  }

  /** Makes its streams complete soon, as if the jobs had ended. */
  public void stop() {
    stopped = true;
  }

  /** How much of what the topic held at the start has been read, from 0 to 1. */
  public double progress() {
    return progress;
  }

  private Flux<Batch> stream(Topic topic, Predicate<String> jobs, boolean follow) {
    String name = cluster.name(topic);
    return Flux.using(
            () -> new TopicReader(cluster, name, since),
            reader -> {
              Run run = new Run(reader, new JobReading(name, topic, jobs), follow);
              return Flux.<Batch>generate(
                  sink -> {
                    Batch batch = run.next();
                    if (batch == null) {
                      sink.complete();
                    } else {
                      sink.next(batch);
                    }
                  });
            },
            TopicReader::close)
        .onErrorMap(KafkaException.class, e -> new KafkaFailure(cluster.explain(e, name)));
  }

  private final class Run {
    final TopicReader reader;
    final JobReading reading;
    final boolean follow;
    long heardNs = System.nanoTime();
    boolean over;

    Run(TopicReader reader, JobReading reading, boolean follow) {
      this.reader = reader;
      this.reading = reading;
      this.follow = follow;
    }

    @Nullable Batch next() {
      Batch batch;
      while ((batch = reading.next()) == null && !over) {
        over = stopped || reader.isClosing() || isOver();
        if (over) {
          reading.finish();
        } else {
          reading.add(reader.poll());
          progress = reader.progress();
        }
      }
      heardNs = System.nanoTime();
      return batch;
    }

    private boolean isOver() {
      long quietNs = System.nanoTime() - heardNs;
      if (!follow) {
        return !reader.find() || reader.isCaughtUp();
      } else if (reading.isEmpty() || quietNs < SETTLE_NS || !reader.isCaughtUp()) {
        return false;
      }
      return quietNs > SILENCE_NS
          || (reading.haveAllEnded() && (quietNs > ABSENT_RANKS_NS || !reading.lacksRanks()));
    }
  }
}
