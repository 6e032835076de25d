package io.kymo.emitter;

import io.kymo.events.Allocation;
import io.kymo.events.Deallocation;
import io.kymo.events.DeepCopy;
import io.kymo.events.DualViewUse;
import io.kymo.events.Kind;
import io.kymo.events.Mark;
import io.kymo.events.Metadata;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Timing;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Turns committed records into calls of the {@link Pairer}. */
final class RecordDecoder {
  /** Callbacks that were in the ring but could not be placed in time. */
  long unplaced;

  private final Pairer pairer;
  private final Ledger ledger;
  private final NameTable names;
  private final DeviceDecoder devices;
  private @Nullable TuningDecoder tuning;
  private final long monotonicToEventNs;
  private final boolean resumed;

  /** A thread's lane exists from its first CLOCK record on. */
  private final @Nullable Lane[] lanes = new Lane[Records.THREAD_LIMIT];

  /**
   * Starts decoding.
   *
   * @param resumed whether an earlier collector has read the start of the ring
   */
  RecordDecoder(
      Pairer pairer, NameTable names, Steering steering, long monotonicToEventNs, boolean resumed) {
    devices = new DeviceDecoder(pairer, names, steering, monotonicToEventNs);
    this.pairer = pairer;
    this.ledger = pairer.ledger;
    this.names = names;
    this.monotonicToEventNs = monotonicToEventNs;
    this.resumed = resumed;
  }

  /**
   * Decodes a run of one thread's kernels that have nothing inside them, and returns the index of
   * the first word that is something else. This loop is most of the collector's cost per kernel;
   * {@link #decode} gives the same events for these records, more slowly.
   */
  int decodeKernels(long[] words, int from, int to, int lapParity) {
    Lane lane = lanes[Records.thread(words[from])];
    if (lane == null) {
      return from;
    }
    long begin = Records.untimed(Records.BEGIN, lane.thread, lapParity);
    long end = Records.untimed(Records.END, lane.thread, lapParity);
    long lastNs = pairer.nextTickNs() - 1 - lane.anchorNs;
    long nowNs = Math.max(lane.nowNs, lane.anchorNs) - lane.anchorNs;
    long busyNs = 0;
    int at = from;
    for (; at + 1 < to; at += 2) {
      long startNs = Records.offsetNs(words[at]);
      long endNs = Records.offsetNs(words[at + 1]);
      long mismatch =
          ((words[at] ^ begin) & Records.BELOW_ARGUMENT)
              | ((words[at + 1] ^ end) & Records.BELOW_TIME);
      // One branch for all these reasons to stop: the JIT bets against each that it has not seen.
      if ((-mismatch | (startNs - nowNs) | (endNs - startNs) | (lastNs - endNs)) < 0) {
        break;
      }
      Label label = names.kernelOrFence(Records.argument(words[at]));
      if (!label.isPlain) {
        break;
      }
      ledger.addKernel(label.siteIn(lane.scope), lane.anchorNs + startNs, endNs - startNs);
      busyNs += endNs - startNs;
      nowNs = endNs;
    }
    if (at > from) {
      ledger.received += at - from;
      lane.latestId += (at - from) / 2;
      lane.advancePastKernels(lane.anchorNs + nowNs, busyNs);
    }
    return at;
  }

  /** Decodes a record of one word. */
  void decode(int type, long header) {
    Lane lane = enter(header);
    int argument = Records.argument(header);
    if (lane == null) {
      return;
    }
    switch (type) {
      case Records.BEGIN -> {
        Label label = names.kernelOrFence(argument);
        pairer.begin(lane, label, ++lane.latestId);
        devices.begin(lane, label, argument);
      }
      case Records.END -> {
        devices.end(lane);
        pairer.end(lane, lane.latestId - argument);
      }
      case Records.PUSH -> pairer.push(lane, names.region(argument));
      case Records.POP -> pairer.pop(lane);
      case Records.END_COPY -> {
        if (argument != 0) {
          lane.demoteToLaunch(lane.innermost(Kind.COPY));
        }
        pairer.endCopy(lane);
      }
      case Records.CREATE_SECTION -> {} // only counted: a start names its section again
      default -> throw unknown(type);
    }
  }

  /** Decodes a longer record. */
  void decode(int type, long header, Payload payload) {
    if (type == Records.CLOCK) {
      decodeClock(Records.thread(header), payload);
    } else if (type == Records.NAME) {
      names.define(payload);
    } else if (type == Records.PROBLEM) {
      tuning().decodeProblem(payload);
    } else if (type == Records.OUTCOME) {
      tuning().decodeOutcome(payload);
    } else if (type >= Records.SUBMIT) {
      devices.decode(type, lanes[Records.thread(header)], payload);
    } else if (type != Records.PADDING) {
      Lane lane = enter(header);
      if (lane != null) {
        decodeCallback(type, lane, payload);
      }
    }
  }

  private TuningDecoder tuning() {
    tuning = tuning != null ? tuning : new TuningDecoder(pairer, monotonicToEventNs);
    return tuning;
  }

  /** What these threads had open is unknown, since the ring ends in a gap of theirs. */
  void forgetOpenWork(IntPredicate inGap) {
    for (Lane lane : lanes) {
      if (lane != null && inGap.test(lane.thread)) {
        pairer.interrupt(lane, Math.max(lane.nowNs, lane.anchorNs));
      }
    }
  }

  /** Counts a callback and moves its thread to its time; null if that time is unknown. */
  private @Nullable Lane enter(long header) {
    Lane lane = lanes[Records.thread(header)];
    if (lane == null) {
      unplaced++;
    } else {
      pairer.callback(lane, lane.anchorNs + Records.offsetNs(header));
    }
    return lane;
  }

  static IllegalStateException unknown(int type) {
    return new IllegalStateException("record of unknown type " + type);
  }

  private void decodeClock(int thread, Payload in) {
    Lane lane = lanes[thread];
    boolean missedStart = lane == null && resumed;
    if (lane == null) {
      lane = pairer.newLane(thread);
      lanes[thread] = lane;
    }
    lane.anchorNs = in.number() + monotonicToEventNs;
    lane.latestId = in.number();
    long flags = in.number();
    long depth = in.number();
    if ((flags & Records.NEW_THREAD) != 0) {
      pairer.handOver(lane);
    }
    if ((flags & Records.AFTER_GAP) != 0 || missedStart) {
      pairer.interrupt(lane, lane.anchorNs);
      for (; in.remainingWords() > 0; depth--) {
        pairer.reopen(lane, names.region(in.number()), in.number() + monotonicToEventNs);
      }
      lane.flattenedRegions += (int) depth;
    }
  }

  private void decodeCallback(int type, Lane lane, Payload in) {
    ProcessInfo process = ledger.process;
    long nowNs = lane.nowNs;
    switch (type) {
      case Records.END_BY_ID -> {
        long id = in.number();
        if (in.number() != 0) {
          lane.demoteToLaunch(lane.indexOf(id));
        }
        pairer.end(lane, id);
      }
      case Records.START_SECTION ->
          pairer.sections.start(lane, in.number(), names.find(in.number()));
      case Records.STOP_SECTION -> pairer.sections.stop(lane, in.number());
      case Records.DESTROY_SECTION -> pairer.sections.destroy(lane, in.number());
      case Records.MARK -> ledger.add(new Mark(process, nowNs, lane.thread, in.text()));
      case Records.METADATA -> ledger.add(new Metadata(process, nowNs, in.text(), in.text()));
      case Records.ALLOCATE, Records.DEALLOCATE -> {
        long address = in.number();
        long bytes = in.bytes();
        ledger.add(
            type == Records.ALLOCATE
                ? new Allocation(process, nowNs, in.text(), in.text(), address, bytes)
                : new Deallocation(process, nowNs, in.text(), in.text(), address, bytes));
      }
      case Records.BEGIN_COPY -> {
        long bytes = in.bytes();
        Timing timing = Records.TIMINGS.get((int) in.number());
        pairer.beginCopy(
            lane, new DeepCopy.Transfer(in.text(), in.text(), in.text(), in.text(), bytes), timing);
      }
      case Records.SYNC_VIEW, Records.MODIFY_VIEW -> {
        DualViewUse.Action action =
            type == Records.SYNC_VIEW ? DualViewUse.Action.SYNC : DualViewUse.Action.MODIFY;
        long address = in.number();
        boolean onDevice = in.number() != 0;
        ledger.add(new DualViewUse(process, nowNs, action, in.text(), address, onDevice));
      }
      default -> throw unknown(type);
    }
  }
}
