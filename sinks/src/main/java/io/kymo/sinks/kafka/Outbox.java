package io.kymo.sinks.kafka;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.codec.Sequences;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Sends one job to Kafka, and whatever earlier jobs have left for the same brokers. {@link
 * KafkaSink} is simpler; this is for a caller with something to do between the job's end and the
 * wait for the broker. Call {@link #take}, then {@link #drain}, then {@link #close}.
 */
public final class Outbox {
  /** The longest that a job's end waits for the broker. */
  public static final Duration DRAIN_LIMIT = Duration.ofSeconds(30);

  private static final long STALL_NS = 10_000_000_000L;
  private static final long EVENTS_MEMORY_BYTES = 16 << 20;
  private static final long SUMMARIES_MEMORY_BYTES = 4 << 20;
  private static final long STOP_PATIENCE_MS = 2000;
  private static final long LAST_WINDOWS_MS = 500;

  /**
   * What became of it all.
   *
   * @param sent how many of the job's events the broker has acknowledged, by topic
   * @param sentEarlier the same for the spools of earlier jobs
   * @param unsentBytes what is left in spools
   * @param problems for the user, one line each; empty if all went well
   */
  public record Receipt(
      Map<String, Long> sent,
      Map<String, Long> sentEarlier,
      long unsentBytes,
      List<String> problems) {}

  private final Cluster cluster;
  private final SendOptions options;
  private final Leftovers leftovers;
  private final Dispatch dispatch = new Dispatch();
  private final List<Lane> lanes = new CopyOnWriteArrayList<>();
  private final List<Thread> couriers = new CopyOnWriteArrayList<>();
  private boolean closed;

  private Outbox(Cluster cluster, SendOptions options, boolean exhaustive) {
    this.cluster = cluster;
    this.options = options;
    leftovers = new Leftovers(cluster, options, exhaustive);
    start(leftovers::sendAll);
  }

  public static Outbox forJob(Cluster cluster, SendOptions options) {
    return new Outbox(cluster, options, false);
  }

  /** One that takes no job, and sends every host's spools. */
  public static Outbox forLeftovers(Cluster cluster, SendOptions options) {
    return new Outbox(cluster, options, true);
  }

  private interface Errand {
    void run() throws InterruptedException;
  }

  private void start(Errand errand) {
    Runnable task =
        () -> {
          try {
            errand.run();
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt(); // closed
          }
        };
    Thread thread = new Thread(task, "kymo-kafka");
    thread.setDaemon(true);
    couriers.add(thread);
    thread.start();
  }

  /**
   * Spools a live stream, never waiting for the broker. Completes when all of it is in the spool.
   */
  public Mono<Void> take(Flux<Batch> batches) {
    return take(batches, 0);
  }

  private Mono<Void> take(Flux<Batch> batches, long series) {
    return batches.doOnNext(batch -> add(batch, series)).then(Mono.fromRunnable(this::end));
  }

  /** For a stream that may repeat processes which Kafka has already. */
  Mono<Void> takeCopy(Flux<Batch> batches) {
    return take(batches, Sequences.newSeries());
  }

  /** Like {@link #take}, but for a stored run: it goes at the broker's pace. */
  public Mono<Void> takePaced(Flux<Batch> batches) {
    long aheadBytes = Math.min(EVENTS_MEMORY_BYTES, options.spoolLimitBytes()) / 4;
    return takeCopy(
        batches.doOnNext(
            batch -> {
              while (lanes.stream().anyMatch(lane -> lane.spool.unsentBytes() > aheadBytes)
                  && isSending()
                  && System.nanoTime() - dispatch.progressNs() < STALL_NS) {
                LockSupport.parkNanos(1_000_000);
              }
            }));
  }

  private synchronized void add(Batch batch, long series) {
    if (closed) {
      return;
    }
    if (lanes.isEmpty()) {
      options.topics().forEach(topic -> open(topic, Lane.collectorOf(batch) > 1));
    }
    for (Lane lane : lanes) {
      lane.add(batch, series);
    }
    List<Event> events = batch.nonKernels();
    if (series == 0 && !events.isEmpty() && events.get(events.size() - 1) instanceof ProcessEnded) {
      // The job may go on for hours with no other event.
      Schedulers.boundedElastic()
          .schedule(() -> releaseEnd(batch.process()), LAST_WINDOWS_MS, TimeUnit.MILLISECONDS);
    }
  }

  private synchronized void releaseEnd(ProcessInfo process) {
    if (!closed) {
      lanes.forEach(lane -> lane.releaseEndOf(process));
    }
  }

  /** A dead collector's successor goes after it, so that readers can join the two parts. */
  private void open(Topic topic, boolean afterLeftovers) {
    boolean events = topic == Topic.EVENTS;
    SpoolFolder.Destination destination =
        new SpoolFolder.Destination(
            cluster.name(topic), events ? options.eventsFormat() : RecordFormat.JSON);
    SpoolFolder folder = SpoolFolder.planned(options.spoolFolder(), cluster, destination);
    long memoryBytes = events ? EVENTS_MEMORY_BYTES : SUMMARIES_MEMORY_BYTES;
    Spool spool =
        new Spool(
            new Segments(folder, options.budgetOf(topic)),
            Math.min(memoryBytes, options.spoolLimitBytes()));
    lanes.add(new Lane(topic, spool));
    start(
        () -> {
          if (afterLeftovers) {
            leftovers.awaitOwnHost();
          }
          new Courier(cluster, dispatch).deliver(spool);
        });
  }

  private synchronized void end() {
    if (!closed) {
      lanes.forEach(Lane::flush);
      lanes.forEach(lane -> lane.spool.end());
    }
  }

  private boolean isSending() {
    return couriers.stream().anyMatch(Thread::isAlive);
  }

  /**
   * Waits until all is sent or refused, the broker has taken nothing for 10 s, or the caller has
   * had enough.
   *
   * @param goOn asked many times a second, with how long the wait has lasted
   * @return whether there is no use in waiting longer
   */
  public boolean drain(Predicate<Duration> goOn) {
    long startNs = System.nanoTime();
    while (isSending()) {
      long nowNs = System.nanoTime();
      long quietNs =
          Math.min(
              nowNs - startNs,
              Math.min(nowNs - dispatch.progressNs(), nowNs - leftovers.dispatch().progressNs()));
      if (quietNs > STALL_NS) {
        return true;
      } else if (!goOn.test(Duration.ofNanos(nowNs - startNs))) {
        return false;
      }
      LockSupport.parkNanos(5_000_000);
    }
    return true;
  }

  /** How much of what has been spooled the broker has, from 0 to 1. */
  public double progress() {
    long sent = leftovers.sentBytes();
    for (Lane lane : lanes) {
      sent += lane.spool.sentBytes();
    }
    return (double) sent / Math.max(1, sent + unsentBytes());
  }

  private long unsentBytes() {
    return leftovers.unsentBytes()
        + lanes.stream().mapToLong(lane -> lane.spool.unsentBytes()).sum();
  }

  /** Stops sending, and leaves the rest in the spool. Call it once. */
  public synchronized Receipt close() {
    closed = true;
    couriers.forEach(Thread::interrupt);
    try {
      for (Thread courier : couriers) {
        courier.join(STOP_PATIENCE_MS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    Set<String> problems = new LinkedHashSet<>(dispatch.problems());
    problems.addAll(leftovers.dispatch().problems());
    long lostBytes = 0;
    for (Lane lane : lanes) {
      lostBytes += close(lane, problems);
    }
    long unsentBytes = unsentBytes() - lostBytes;
    if (unsentBytes + lostBytes > 0
        && dispatch.problems().isEmpty()
        && leftovers.dispatch().problems().isEmpty()) {
      obstacle().ifPresent(problems::add);
    }
    return new Receipt(
        dispatch.sentByTopic(),
        leftovers.dispatch().sentByTopic(),
        unsentBytes,
        List.copyOf(problems));
  }

  private long close(Lane lane, Set<String> problems) {
    long lostBytes = lane.close();
    String failure = lane.spool.diskFailure();
    if (lostBytes > 0) {
      problems.add(
          "what was not sent is lost: cannot write the spool in %s: %s"
              .formatted(options.spoolFolder(), failure));
    } else if (lane.shedEvents() > 0) {
      problems.add(
          "the spool in %s had no room, so %,d events were shed and counted; the summaries are exact"
              .formatted(options.spoolFolder(), lane.shedEvents()));
    }
    return lostBytes;
  }

  /** Empty if the broker is merely slow. */
  private Optional<String> obstacle() {
    boolean answered = !dispatch.sentByTopic().isEmpty() || leftovers.sentBytes() > 0;
    long quietNs =
        System.nanoTime() - Math.max(dispatch.progressNs(), leftovers.dispatch().progressNs());
    return Optional.ofNullable(dispatch.obstacle())
        .or(() -> Optional.ofNullable(leftovers.dispatch().obstacle()))
        .or(
            () ->
                answered && quietNs < STALL_NS / 2
                    ? Optional.empty()
                    : Optional.of(cluster.silence()));
  }
}
