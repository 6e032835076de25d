package io.kymo.sinks.kafka;

import io.kymo.events.ProcessInfo;
import io.kymo.events.codec.FormatException;
import io.kymo.events.codec.FrameReader;
import io.kymo.events.summary.JobTotals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.internals.ProcessorRecordContext;

/** The aggregator's first step: adds up each process of one partition, and sends on job parts. */
final class ProcessStage extends ContextualProcessor<byte[], byte[], String, byte[]> {
  static final String STORE = "processes";

  /** A job is merged less often the more processes it has, so that merging stays a small cost. */
  private static final long PAUSE_PER_PROCESS_MS = 4;

  /** Decoded, a process takes twenty times its stored size, so only so many are held at once. */
  private static final int MERGE_CHUNK = 32;

  private final long keepMs;
  private final Aggregator.Meter meter;
  private final RecordDecoder decoder = new RecordDecoder();
  private final FrameReader frames = new FrameReader();
  private final Map<String, Job> jobs = new HashMap<>();

  private static final class Job {
    long cohort;
    long sentMs;
    long dueMs;
    boolean changed = true;
  }

  ProcessStage(Duration keep, Aggregator.Meter meter) {
    keepMs = keep.toMillis();
    this.meter = meter;
  }

  private JobStore store() {
    return new JobStore(context().getStateStore(STORE));
  }

  /** Every job counts as changed, since a predecessor may have died before it sent a part. */
  @Override
  public void init(ProcessorContext<String, byte[]> context) {
    super.init(context);
    store()
        .forEach(
            (name, stored) -> {
              ProcessTally tally = new ProcessTally(stored, frames);
              Job job = jobs.computeIfAbsent(name, unknown -> new Job());
              job.cohort = tally.cohort;
              job.sentMs = Math.max(job.sentMs, tally.sentMs);
            });
    context.schedule(Aggregator.PERIOD, PunctuationType.WALL_CLOCK_TIME, this::sendParts);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    RecordDecoder.Run run;
    try {
      run = decoder.decode(record.headers(), record.value());
    } catch (FormatException e) {
      meter.skipped.incrementAndGet();
      return;
    }
    ProcessInfo process = run.process();
    Job job = jobs.get(process.job());
    if (job == null) {
      job = new Job();
      job.cohort = context().recordMetadata().orElseThrow().offset();
      jobs.put(process.job(), job);
    }
    JobStore store = store();
    byte[] stored = store.get(process.job(), process.id());
    ProcessTally tally =
        stored == null ? new ProcessTally(job.cohort) : new ProcessTally(stored, frames);
    tally.add(run);
    tally.sentMs = Math.max(tally.sentMs, record.timestamp());
    forgetRawRecord();
    store.put(process.job(), process.id(), tally.toBytes());
    job.sentMs = Math.max(job.sentMs, tally.sentMs);
    job.changed = true;
    meter.merged.incrementAndGet();
  }

  /** The cache would keep each process's last window as it came, and not count its bytes. */
  private void forgetRawRecord() {
    if (context().recordMetadata().orElseThrow() instanceof ProcessorRecordContext source) {
      source.freeRawRecord();
    }
  }

  private void sendParts(long nowMs) {
    // By the records' time, so that an aggregator that is behind forgets no running job.
    long oldestKeptMs = Math.min(nowMs, context().currentStreamTimeMs()) - keepMs;
    for (Iterator<Map.Entry<String, Job>> each = jobs.entrySet().iterator(); each.hasNext(); ) {
      Map.Entry<String, Job> entry = each.next();
      Job job = entry.getValue();
      if (job.changed && nowMs >= job.dueMs) {
        job.changed = false;
        job.dueMs = nowMs + PAUSE_PER_PROCESS_MS * sendPart(entry.getKey(), job, nowMs);
      } else if (!job.changed && job.sentMs < oldestKeptMs) {
        store().remove(entry.getKey());
        each.remove();
      }
    }
  }

  /** Returns how many processes it has. */
  private int sendPart(String name, Job job, long nowMs) {
    List<JobTotals> merging = new ArrayList<>();
    long records = 0;
    long missing = 0;
    for (byte[] stored : store().all(name).values()) {
      ProcessTally tally = new ProcessTally(stored, frames);
      tally.summary().map(JobTotals::of).ifPresent(merging::add);
      if (merging.size() > MERGE_CHUNK) {
        merging = new ArrayList<>(List.of(JobTotals.merge(merging)));
      }
      records += tally.intake.seen.count();
      missing += tally.intake.missing();
    }
    if (merging.isEmpty()) {
      return 0;
    }
    String id = context().taskId().partition() + "@" + job.cohort;
    JobPart part = new JobPart(id, records, missing, JobTotals.merge(merging));
    context().forward(new Record<>(name, part.toBytes(), nowMs));
    return part.totals().processes();
  }
}
