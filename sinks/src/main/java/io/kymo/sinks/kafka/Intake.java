package io.kymo.sinks.kafka;

import io.kymo.events.Batch;
import io.kymo.events.Counts;
import io.kymo.events.Event;
import io.kymo.events.Gap;
import io.kymo.events.Notice;
import io.kymo.events.ProcessStarted;
import io.kymo.events.Tick;
import io.kymo.events.TimingWindow;
import io.kymo.events.codec.Sequences;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Makes one process's records into the stream that its collectors saw: each event once, and the
 * parts of a dead collector and its successor joined.
 */
final class Intake {
  final Sequences seen;

  /** The callbacks that the events so far count as received or dropped. */
  private long accounted;

  /** A successor counts all that came before it as dropped. So many of those were not. */
  private long credit;

  private boolean started;

  /** Records that stand in for one that was too large. */
  private long standIns;

  Intake() {
    seen = new Sequences();
  }

  /** The inverse of {@link #save}. */
  Intake(long[] saved) {
    accounted = saved[0];
    credit = saved[1];
    started = saved[2] != 0;
    standIns = saved[3];
    seen = new Sequences(Arrays.copyOfRange(saved, 4, saved.length));
  }

  long[] save() {
    long[] bounds = seen.bounds();
    return LongBuffer.allocate(4 + bounds.length)
        .put(accounted)
        .put(credit)
        .put(started ? 1 : 0)
        .put(standIns)
        .put(bounds)
        .array();
  }

  /** How many records are known not to have come. */
  long missing() {
    return seen.missing() + standIns;
  }

  /** Hands on what is new in the run, if anything. Of several sendings, the first one counts. */
  void accept(RecordDecoder.Run run, Consumer<Batch> out) {
    long first = run.firstSequence();
    if (seen.isOfOtherSeries(first)) {
      return;
    }
    for (Batch batch : run.batches()) {
      Batch fresh = batch;
      if (seen.containsAny(first, batch.size())) {
        long[] sequence = {first};
        fresh = batch.filter(event -> !seen.containsAny(sequence[0]++, 1));
      }
      seen.add(first, batch.size());
      fresh = join(fresh, first >= Sequences.PER_COLLECTOR);
      if (fresh.size() > 0) {
        out.accept(fresh);
      }
      first += batch.size();
    }
  }

  private Batch join(Batch batch, boolean ofSuccessor) {
    if (batch.nonKernels().isEmpty()) {
      return batch;
    }
    Batch rest = batch;
    if (batch.first() instanceof ProcessStarted) {
      if (started) {
        credit = ofSuccessor ? accounted : 0;
        rest = batch.filter(event -> !(event instanceof ProcessStarted));
      }
      started = true;
    }
    return rest.mapNonKernels(this::account);
  }

  private Event account(Event event) {
    if (event instanceof Tick tick) {
      accounted += tick.received();
    } else if (event instanceof Notice notice && notice.text().equals(RecordMaker.TOO_LARGE)) {
      standIns++;
    } else if (event instanceof Gap gap) {
      return new Gap(gap.process(), gap.timeNs(), accountDrops(gap.dropped()));
    } else if (event instanceof TimingWindow window) {
      Counts stated = window.counts();
      accounted += stated.received();
      Counts counts =
          new Counts(
              stated.received(),
              accountDrops(stated.dropped()),
              stated.unmatched(),
              stated.blockedNs(),
              stated.untimed());
      return new TimingWindow(
          window.process(),
          window.timeNs(),
          window.endNs(),
          counts,
          window.rows(),
          window.open(),
          window.gpus());
    }
    return event;
  }

  private long accountDrops(long stated) {
    long dropped = stated - Math.min(stated, credit);
    credit -= stated - dropped;
    accounted += dropped;
    return dropped;
  }
}
