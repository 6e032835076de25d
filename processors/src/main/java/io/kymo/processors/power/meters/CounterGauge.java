package io.kymo.processors.power.meters;

import io.kymo.events.Meter;
import io.kymo.events.PowerSample;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A meter that counts energy. A step ends when the count is seen to change. */
final class CounterGauge implements Gauge {
  /** A counter that is silent for longer may have wrapped unseen, or have stopped. */
  static final long SILENCE_NS = 3_000_000_000L;

  private static final long PERIOD_NS = 100_000_000;

  /** A fall that implies more than this as a wrap, in joules and then per second, is a reset. */
  private static final double WRAP_LIMIT = 2000;

  private final Meter meter;
  private final Reading microjoules;
  private final long rangeMicrojoules;
  private final long stepNs;
  private boolean started;
  private long count;
  private long sinceNs;
  private long readNs;
  private boolean seenStill;
  private boolean seenStep;

  /**
   * A slow counter's first rise began before it was first read. The second tells how long before.
   */
  private PowerSample.@Nullable Step first;

  /**
   * Reads nothing yet.
   *
   * @param rangeMicrojoules where it wraps; 0 if it does not
   * @param stepNs the fixed period at which it is updated; 0 if that is too short to matter
   */
  CounterGauge(Meter meter, Reading microjoules, long rangeMicrojoules, long stepNs) {
    this.meter = meter;
    this.microjoules = microjoules;
    this.rangeMicrojoules = rangeMicrojoules;
    this.stepNs = stepNs;
  }

  @Override
  public Meter meter() {
    return meter;
  }

  @Override
  public long periodNs() {
    return !meter.measured() ? 5 * PERIOD_NS : stepNs > 0 ? stepNs / 4 : PERIOD_NS;
  }

  @Override
  public List<PowerSample.Step> read(long nowNs) throws IOException {
    long value = microjoules.get();
    long rise = value - count + (value < count ? rangeMicrojoules : 0);
    long fromNs = sinceNs;
    boolean unbroken =
        started
            && nowNs - readNs <= SILENCE_NS
            && rise >= 0
            && (value >= count || rise / 1e6 < WRAP_LIMIT * (1 + (double) (nowNs - fromNs) / 1e9));
    started = true;
    count = value;
    readNs = nowNs;
    List<PowerSample.Step> steps = new ArrayList<>();
    if (!unbroken) {
      releaseFirst(steps);
      sinceNs = nowNs;

      return steps;
    } else if (rise > 0) {
      addStep(fromNs, nowNs, rise, steps);
    } else if (first != null && nowNs - first.timeNs() > SILENCE_NS) {
      releaseFirst(steps);
    } else if (nowNs - fromNs > SILENCE_NS) {
      throw new IOException("its counter does not advance");
    }
    seenStill |= rise == 0;
    return steps;
  }

  private void addStep(long fromNs, long nowNs, long rise, List<PowerSample.Step> steps) {
    sinceNs = seenStep ? updateTime(fromNs, nowNs) : nowNs;
    if (first != null) {
      steps.add(
          timed(
              Math.min(first.timeNs(), fromNs - (stepNs > 0 ? stepNs : sinceNs - fromNs)),
              fromNs,
              first.microjoules()));
      first = null;
    }
    if (!seenStep && (seenStill || stepNs > 0)) {
      first = new PowerSample.Step(fromNs, sinceNs, rise, null);
    } else {
      steps.add(timed(fromNs, sinceNs, rise));
    }
    seenStep = true;
  }

  private static PowerSample.Step timed(long fromNs, long toNs, long rise) {
    return new PowerSample.Step(
        fromNs, toNs, rise, Math.round(1e6 * (double) rise / (double) (toNs - fromNs)));
  }

  private void releaseFirst(List<PowerSample.Step> steps) {
    if (first != null) {
      steps.add(first);
      first = null;
    }
  }

  @Override
  public List<PowerSample.Step> flush(long nowNs) throws IOException {
    List<PowerSample.Step> steps = read(nowNs);
    releaseFirst(steps);
    return steps;
  }

  /** An update is seen late, and never early. So the earliest sightings give the counter's beat. */
  private long updateTime(long previousNs, long seenNs) {
    if (stepNs == 0) {
      return seenNs;
    }
    long dueNs = previousNs + stepNs * Math.max(1, (seenNs - previousNs + stepNs / 3) / stepNs);
    return Math.min(seenNs, dueNs + Math.max(0, Math.min(stepNs / 200, (seenNs - dueNs) / 10)));
  }
}
