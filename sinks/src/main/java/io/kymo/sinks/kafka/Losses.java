package io.kymo.sinks.kafka;

import io.kymo.events.DeviceProgress;
import io.kymo.events.Event;
import io.kymo.events.KernelSample;
import io.kymo.events.PowerSample;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Result;
import io.kymo.events.Span;
import io.kymo.events.Tick;
import io.kymo.events.TuningEvent;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * The callbacks of events that were left out of a topic. Ticks have counted them as received, so
 * they are taken out of the next ticks, and received plus dropped stays what was emitted.
 */
final class Losses {
  private final Map<ProcessInfo, Long> unsettled = new HashMap<>();

  static int callbacksOf(Event event) {
    if (event instanceof Span) {
      return 2;
    }
    return event instanceof Result
            || event instanceof PowerSample
            || event instanceof KernelSample
            || event instanceof DeviceProgress
            || event instanceof TuningEvent
        ? 0
        : 1;
  }

  void add(ProcessInfo process, long callbacks) {
    if (callbacks > 0) {
      unsettled.merge(process, callbacks, Long::sum);
    }
  }

  boolean isSettled(ProcessInfo process) {
    return unsettled.isEmpty() || !unsettled.containsKey(process);
  }

  /** The tick, with as many of its process's losses as it can bear taken out. */
  Tick settle(Tick tick) {
    long owed = Objects.requireNonNullElse(unsettled.remove(tick.process()), 0L);
    long taken = Math.min(owed, tick.received());
    add(tick.process(), owed - taken);
    return new Tick(
        tick.process(),
        tick.timeNs(),
        tick.received() - taken,
        tick.blockedNs(),
        tick.blockedOn(),
        tick.open());
  }
}
