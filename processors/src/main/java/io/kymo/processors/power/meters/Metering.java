package io.kymo.processors.power.meters;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Metadata;
import io.kymo.events.PowerSample;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessStarted;
import io.kymo.events.Tick;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import reactor.core.publisher.Flux;

/**
 * Puts a node's samples into the live stream of one job, where a {@code PowerEstimator} finds them.
 */
public final class Metering {
  /** A GPU's last work shows in its readings this much later, and then one shows its idle power. */
  private static final long GPU_TAIL_NS = 170_000_000;

  private static final Duration LAST_READING_LIMIT = Duration.ofMillis(300);

  private static final Duration LAST_STEP_LIMIT = Duration.ofMillis(1200);

  private final Sampler.Tap tap;
  private final ToLongFunction<ProcessInfo> monotonicToEventNs;

  /** With their ends, once they have one. */
  private final Map<String, Long> members = new LinkedHashMap<>();

  private String run = "";
  private long sequence;
  private long sampledNs;
  private int running;
  private boolean usesGpu;

  private Metering(Sampler.Tap tap, ToLongFunction<ProcessInfo> monotonicToEventNs) {
    this.tap = tap;
    this.monotonicToEventNs = monotonicToEventNs;
  }

  /**
   * The batches with the tap's readings.
   *
   * @param monotonicToEventNs what to add to {@link System#nanoTime} for the events' time
   */
  public static Flux<Batch> attach(
      Flux<Batch> batches, Sampler.Tap tap, ToLongFunction<ProcessInfo> monotonicToEventNs) {
    return batches.map(new Metering(tap, monotonicToEventNs)::add);
  }

  private Batch add(Batch original) {
    Batch batch = original;
    for (int i = 0; i < batch.nonKernels().size(); i++) {
      Event event = batch.nonKernels().get(i);
      if (event instanceof ProcessStarted) {
        batch = batch.insert(++i, join(event));
      } else if (event instanceof Metadata fact) {
        usesGpu |= fact.key().startsWith(Metadata.GPU_KEY);
      } else if (event instanceof Tick
          && event.timeNs() % Tick.PERIOD_NS == 0
          && event.timeNs() > sampledNs) {
        batch = batch.insert(i++, sample(event, event.timeNs(), false));
      } else if (event instanceof ProcessEnded) {
        members.put(event.process().id(), event.timeNs());
        if (--running == 0) {
          // The last tick stays next to the end.
          batch = batch.insert(Math.max(0, i++ - 1), lastSample(event));
        }
      }
    }
    return batch;
  }

  private Metadata join(Event started) {
    if (running++ == 0) {
      run = started.process().id() + "@" + Long.toHexString(System.nanoTime());
      sequence = 0;
      sampledNs = Long.MIN_VALUE;
      usesGpu = false;
      members.clear();
    }
    members.put(started.process().id(), Long.MAX_VALUE);
    return new Metadata(started.process(), started.timeNs(), Metadata.METERS_KEY, run);
  }

  private PowerSample lastSample(Event end) {
    long shiftNs = monotonicToEventNs.applyAsLong(end.process());
    long endNs = Collections.max(members.values()) - shiftNs;
    long dueNs = Math.min(endNs, System.nanoTime()) + (usesGpu ? GPU_TAIL_NS : 0);
    while (dueNs - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(dueNs - System.nanoTime());
    }
    tap.refresh(LAST_READING_LIMIT);
    tap.awaitSteps(endNs, LAST_STEP_LIMIT);
    return sample(end, System.nanoTime() + shiftNs, true);
  }

  private PowerSample sample(Event carrier, long timeNs, boolean last) {
    long shiftNs = monotonicToEventNs.applyAsLong(carrier.process());
    members
        .values()
        .removeIf(endNs -> endNs < sampledNs - PowerSample.DELAY_LIMIT_NS && sequence > 0);
    sampledNs = timeNs;
    return new PowerSample(
        carrier.process(),
        timeNs,
        run,
        sequence++,
        List.copyOf(members.keySet()),
        last,
        tap.take(timeNs - shiftNs, shiftNs));
  }
}
