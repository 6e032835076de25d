package io.kymo.sinks.kafka;

import io.kymo.events.Batch;
import io.kymo.events.EnergyWindow;
import io.kymo.events.Event;
import io.kymo.events.Kind;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessStarted;
import io.kymo.events.TimingRow;
import io.kymo.events.TimingWindow;
import io.kymo.events.codec.FrameBuilder;
import io.kymo.events.codec.FrameReader;
import io.kymo.events.summary.ProcessSummary;
import io.kymo.events.summary.Summarizer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * All that the aggregator keeps of one process. Its totals and the sequence numbers behind them are
 * stored as one value, so that they agree whenever an aggregator dies.
 */
final class ProcessTally {
  private static final byte VERSION = 1;

  /** The same for a job's processes in one partition: the offset of their first record. */
  final long cohort;

  final Intake intake;

  /** The time of its newest record. */
  long sentMs;

  private final Summarizer totals = new Summarizer();

  ProcessTally(long cohort) {
    this.cohort = cohort;
    intake = new Intake();
  }

  /** The inverse of {@link #toBytes}. */
  ProcessTally(byte[] stored, FrameReader frames) {
    ByteBuffer in = Aggregator.openStored(stored, VERSION);
    cohort = in.getLong();
    sentMs = in.getLong();
    long[] saved = new long[in.getInt()];
    Arrays.setAll(saved, i -> in.getLong());
    intake = new Intake(saved);
    if (in.hasRemaining()) {
      frames.read(Arrays.copyOfRange(stored, in.position(), stored.length)).forEach(totals::add);
    }
  }

  void add(RecordDecoder.Run run) {
    intake.accept(run, batch -> batch.forEach(this::add));
  }

  /** Histograms would be nine tenths of the state, and the view has no percentiles. */
  private void add(Event event) {
    if (event instanceof TimingWindow window) {
      List<TimingRow> rows = new ArrayList<>();
      for (TimingRow row : window.rows()) {
        if (row.key().kind().isKernel() || row.key().kind() == Kind.REGION) {
          rows.add(row.withoutPercentiles());
        }
      }
      totals.add(
          Batch.of(
              new TimingWindow(
                  window.process(),
                  window.timeNs(),
                  window.endNs(),
                  window.counts(),
                  rows,
                  window.open())));
    } else if (event instanceof EnergyWindow
        || event instanceof ProcessStarted
        || event instanceof ProcessEnded) {
      totals.add(Batch.of(event));
    }
  }

  /** Empty until its start, end or a window has come. */
  Optional<ProcessSummary> summary() {
    return totals.processes().stream().findFirst();
  }

  byte[] toBytes() {
    byte[] frame = summary().map(ProcessTally::pack).orElse(new byte[0]);
    long[] saved = intake.save();
    ByteBuffer out =
        ByteBuffer.allocate(1 + Integer.BYTES + (2 + saved.length) * Long.BYTES + frame.length);
    out.put(VERSION).putLong(cohort).putLong(sentMs).putInt(saved.length);
    LongStream.of(saved).forEach(out::putLong);
    return out.put(frame).array();
  }

  private static byte[] pack(ProcessSummary summary) {
    FrameBuilder frame = new FrameBuilder(summary.process());
    summary.toEvents().forEach(frame::add);
    return frame.toFrame();
  }
}
