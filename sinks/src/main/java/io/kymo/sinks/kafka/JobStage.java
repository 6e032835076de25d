package io.kymo.sinks.kafka;

import io.kymo.events.codec.JobJson;
import io.kymo.events.summary.JobTotals;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** The aggregator's second step: keeps the newest parts of each job, and sends on their merge. */
final class JobStage extends ContextualProcessor<String, byte[], String, byte[]> {
  static final String STORE = "parts";

  /** Beside a job's parts: when one last changed. Alone, it marks a job whose view is final. */
  private static final String CHANGED_MS = "changed";

  /** So long, late records cannot replace a final view with one of their own few figures. */
  private static final Duration FINAL_MARK_LIFE = Duration.ofDays(30);

  private static final int ROW_LIMIT = 1000;
  private static final int VIEW_LIMIT_BYTES = 1_000_000;

  private final long keepMs;
  private final Set<String> changed = new HashSet<>();

  JobStage(Duration keep) {
    keepMs = keep.toMillis();
  }

  private JobStore store() {
    return new JobStore(context().getStateStore(STORE));
  }

  @Override
  public void init(ProcessorContext<String, byte[]> context) {
    super.init(context);
    store().forEach((job, stored) -> changed.add(job));
    context.schedule(Aggregator.PERIOD, PunctuationType.WALL_CLOCK_TIME, this::sendViews);
    context.schedule(Duration.ofMinutes(10), PunctuationType.STREAM_TIME, this::forgetOldJobs);
  }

  @Override
  public void process(Record<String, byte[]> record) {
    JobStore store = store();
    String job = record.key();
    JobPart part = JobPart.parse(record.value());
    byte[] known = store.get(job, part.id());
    boolean news =
        known == null
            ? !store.all(job).keySet().equals(Set.of(CHANGED_MS))
            : JobPart.parse(known).records() < part.records();
    if (news) {
      store.put(job, part.id(), record.value());
      store.put(
          job, CHANGED_MS, ByteBuffer.allocate(Long.BYTES).putLong(record.timestamp()).array());
      changed.add(job);
    }
  }

  private void sendViews(long nowMs) {
    for (String job : changed) {
      Map<String, byte[]> stored = store().all(job);
      stored.remove(CHANGED_MS);
      List<JobPart> parts = stored.values().stream().map(JobPart::parse).toList();
      if (!parts.isEmpty()) {
        context().forward(new Record<>(job, view(parts), nowMs));
      }
    }
    changed.clear();
  }

  private static byte[] view(List<JobPart> parts) {
    JobTotals totals = JobTotals.merge(parts.stream().map(JobPart::totals).toList());
    long missing = parts.stream().mapToLong(JobPart::missingRecords).sum();
    for (int rows = ROW_LIMIT; ; rows /= 2) {
      byte[] view = JobJson.view(totals, missing, rows);
      if (view.length <= VIEW_LIMIT_BYTES || rows == 0) {
        return view;
      }
    }
  }

  private void forgetOldJobs(long streamMs) {
    JobStore store = store();
    Set<String> jobs = new HashSet<>();
    store.forEach((job, stored) -> jobs.add(job));
    for (String job : jobs) {
      byte[] mark = store.get(job, CHANGED_MS);
      long idleMs = mark == null ? 0 : streamMs - ByteBuffer.wrap(mark).getLong();
      if (mark != null && idleMs > keepMs + FINAL_MARK_LIFE.toMillis()) {
        store.remove(job);
      } else if (mark != null && idleMs > keepMs && store.all(job).size() > 1) {
        store.remove(job);
        store.put(job, CHANGED_MS, mark);
      }
    }
  }
}
