package io.kymo.sinks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Notice;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessStarted;
import io.kymo.events.codec.FormatException;
import io.kymo.events.summary.Coverage;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Makes the records of a topic into the stream of some jobs, on one thread. */
final class JobReading {
  private static final int OTHER_KEYS_LIMIT = 1 << 20;

  private final String topic;
  private final Topic kind;
  private final Predicate<String> jobs;
  private final RecordDecoder decoder = new RecordDecoder();
  private final Map<String, Source> processes = new LinkedHashMap<>();

  /** Records with these keys need not be decoded. */
  private final Set<ByteBuffer> keysOfOtherJobs = new HashSet<>();

  /** Single events are gathered, since each batch costs the pipeline more than an event. */
  private final Map<ProcessInfo, Batch.Builder> gathered = new LinkedHashMap<>();

  private final Queue<Batch> ready = new ArrayDeque<>();
  private long skipped;
  private String firstSkipped = "";

  private static final class Source {
    final Intake intake = new Intake();
    final ProcessInfo process;
    long latestNs;
    boolean ended;

    Source(ProcessInfo process) {
      this.process = process;
    }
  }

  JobReading(String topic, Topic kind, Predicate<String> jobs) {
    this.topic = topic;
    this.kind = kind;
    this.jobs = jobs;
  }

  void add(Iterable<ConsumerRecord<byte[], byte[]>> records) {
    for (ConsumerRecord<byte[], byte[]> record : records) {
      ByteBuffer key = record.key() == null ? null : ByteBuffer.wrap(record.key());
      try {
        if (!keysOfOtherJobs.contains(key)) {
          add(decoder.decode(record.headers(), record.value()), key);
        }
      } catch (FormatException e) {
        if (skipped++ == 0) {
          firstSkipped =
              "partition %d, offset %d: %s"
                  .formatted(record.partition(), record.offset(), e.getMessage());
        }
      }
    }
    gathered.values().forEach(batch -> ready.add(batch.build()));
    gathered.clear();
  }

  private void add(RecordDecoder.Run run, @Nullable ByteBuffer key) {
    ProcessInfo process = run.process();
    if (!jobs.test(process.job())) {
      if (ByteBuffer.wrap(process.id().getBytes(UTF_8)).equals(key)
          && keysOfOtherJobs.size() < OTHER_KEYS_LIMIT) {
        keysOfOtherJobs.add(key);
      }
      return;
    }
    for (Batch batch : run.batches()) {
      if (kind.select(batch).size() != batch.size()) {
        throw new FormatException("it belongs in another topic");
      }
    }
    Source source = processes.computeIfAbsent(process.id(), id -> new Source(process));
    source.intake.accept(run, batch -> gather(batch, source));
  }

  private void gather(Batch batch, Source source) {
    Event first = batch.first();
    source.latestNs = first.timeNs();
    for (Event event : batch.nonKernels()) {
      source.ended |= event instanceof ProcessEnded;
    }
    if (batch.size() == 1 && !(first instanceof ProcessStarted)) {
      gathered.computeIfAbsent(batch.process(), Batch.Builder::new).add(first);
      return;
    }
    Batch.Builder earlier = gathered.remove(batch.process());
    if (earlier != null) {
      ready.add(earlier.build());
    }
    ready.add(batch);
  }

  @Nullable Batch next() {
    return ready.poll();
  }

  boolean isEmpty() {
    return processes.isEmpty();
  }

  boolean haveAllEnded() {
    return processes.values().stream().allMatch(source -> source.ended);
  }

  /** Whether a launcher has announced ranks of which nothing has come. */
  boolean lacksRanks() {
    return Coverage.ofEach(processes.values().stream().map(source -> source.process).toList())
        .stream()
        .anyMatch(Coverage::isPartial);
  }

  /** Adds, as notices, what could not be read. */
  void finish() {
    long missing =
        processes.values().stream().mapToLong(source -> source.intake.seen.missing()).sum();
    List<String> notices = new ArrayList<>();
    if (skipped > 0) {
      notices.add(
          "Skipped %,d foreign or damaged %s in %s. The first is at %s."
              .formatted(skipped, skipped == 1 ? "record" : "records", topic, firstSkipped));
    }
    if (missing > 0) {
      notices.add(
          "%s lacks %,d of the job's events, which may have expired, so the figures are too low."
              .formatted(topic, missing));
    }
    for (Source source : processes.values()) {
      notices.forEach(
          text -> ready.add(Batch.of(new Notice(source.process, source.latestNs, text))));
    }
  }
}
