package io.kymo.emitter;

import io.kymo.events.Allocation;
import io.kymo.events.Deallocation;
import io.kymo.events.DeepCopy;
import io.kymo.events.DualViewUse;
import io.kymo.events.Mark;
import io.kymo.events.Metadata;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Tick;
import io.kymo.events.Timing;
import org.jspecify.annotations.Nullable;

/** Turns committed records into calls of the {@link Pairer}. */
final class RecordDecoder {
  /** Callbacks that were in the ring but could not be placed in time. */
  long unplaced;

  private final Pairer pairer;
  private final Ledger ledger;
  private final NameTable names;
  private final long monotonicToEventNs;
  private final boolean resumed;

  /** A thread's lane exists from its first CLOCK record on. */
  private final @Nullable Lane[] lanes = new Lane[Records.THREAD_LIMIT];

  /**
   * Starts decoding.
   *
   * @param resumed whether an earlier collector has read the start of the ring
   */
  RecordDecoder(Pairer pairer, NameTable names, long monotonicToEventNs, boolean resumed) {
    this.pairer = pairer;
    this.ledger = pairer.ledger;
    this.names = names;
    this.monotonicToEventNs = monotonicToEventNs;
    this.resumed = resumed;
  }

  /**
   * Decodes kernel and region records for as long as they come, and returns the index of the first
   * word that is something else. This loop is the collector's cost per kernel. It is apart from the
   * rarer records so that meeting one does not make the JIT compile it again.
   */
  int decodeCommon(long[] words, int from, int to, int lapParity) {
    long nextTickNs = pairer.nextTickNs();
    int at = from;
    for (; at < to; at++) {
      long header = words[at];
      int type = Records.type(header, lapParity);
      Lane lane = lanes[Records.thread(header)];
      long timeNs = (lane == null ? nextTickNs : lane.anchorNs) + Records.offsetNs(header);
      // One branch for every reason to stop, since the JIT bets against each that it has not seen.
      if (((type - Records.BEGIN) | (Records.POP - type) | (nextTickNs - 1 - timeNs)) < 0
          || lane == null) {
        break;
      }
      pairer.callbackBeforeTick(lane, timeNs);
      decodeCommon(type, lane, Records.argument(header));
    }
    return at;
  }

  private void decodeCommon(int type, Lane lane, int argument) {
    if (type == Records.BEGIN) {
      pairer.begin(lane, names.kernelOrFence(argument), ++lane.latestId);
    } else if (type == Records.END) {
      pairer.end(lane, lane.latestId - argument);
    } else if (type == Records.PUSH) {
      pairer.push(lane, names.region(argument));
    } else {
      pairer.pop(lane);
    }
  }

  /** Decodes any one record. */
  void decode(int type, long header, Payload payload) {
    int thread = Records.thread(header);
    Lane lane = lanes[thread];
    if (type == Records.NAME) {
      if (names.define(payload).name.equals(LabelPool.OTHER)) {
        ledger.noticeOnce(
            pairer.nextTickNs() - Tick.PERIOD_NS,
            "Names past the first 65,536, or 64 MiB, are added up under (other).");
      }
    } else if (type == Records.CLOCK) {
      decodeClock(thread, payload);
    } else if (type != Records.PADDING && lane == null) {
      unplaced++;
    } else if (type != Records.PADDING && lane != null) {
      pairer.callback(lane, lane.anchorNs + Records.offsetNs(header));
      decodeCallback(type, lane, Records.argument(header), payload);
    }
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

  private void decodeCallback(int type, Lane lane, int argument, Payload in) {
    ProcessInfo process = ledger.process;
    long nowNs = lane.nowNs;
    switch (type) {
      case Records.BEGIN, Records.END, Records.PUSH, Records.POP ->
          decodeCommon(type, lane, argument);
      case Records.END_BY_ID -> pairer.end(lane, in.number());
      case Records.CREATE_SECTION -> {} // only counted: a start names its section again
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
      case Records.END_COPY -> pairer.endCopy(lane);
      case Records.SYNC_VIEW, Records.MODIFY_VIEW -> {
        DualViewUse.Action action =
            type == Records.SYNC_VIEW ? DualViewUse.Action.SYNC : DualViewUse.Action.MODIFY;
        long address = in.number();
        boolean onDevice = in.number() != 0;
        ledger.add(new DualViewUse(process, nowNs, action, in.text(), address, onDevice));
      }
      default -> throw new IllegalStateException("record of unknown type " + type);
    }
  }
}
