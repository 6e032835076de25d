package io.kymo.processors.power.meters;

import io.kymo.events.Meter;
import io.kymo.events.PowerSample;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A meter that gives power, which is integrated. Where it also has a counter that is slow or costly
 * to read, the energy is kept within half a step of that.
 */
final class PowerGauge implements Gauge {
  private static final long SHORTEST_STEP_NS = 50_000_000;

  /** The mean age of an NVML counter's value. */
  private static final long COUNTER_AGE_NS = 50_000_000;

  /** The power at a time. */
  record Point(long timeNs, long milliwatts) {}

  /** The points since the previous call. */
  interface Source {
    List<Point> read(long nowNs) throws IOException;
  }

  private final Meter meter;
  private final long periodNs;
  private final Source source;
  private final @Nullable Reading counterMicrojoules;
  private final long counterPeriodNs;
  private @Nullable Point latest;
  private long stepStartNs;
  private double stepMicrojoules;
  private double totalMicrojoules;

  /** The counter less {@link #totalMicrojoules}, when it was first read; NaN until then. */
  private double offsetMicrojoules = Double.NaN;

  private long firstMilliwatts;
  private double owedMicrojoules;
  private long countedNs;

  PowerGauge(
      Meter meter,
      long periodNs,
      Source source,
      @Nullable Reading counterMicrojoules,
      long counterPeriodNs) {
    this.meter = meter;
    this.periodNs = periodNs;
    this.source = source;
    this.counterMicrojoules = counterMicrojoules;
    this.counterPeriodNs = counterPeriodNs;
  }

  /** For a meter that gives only its present power. */
  static PowerGauge polling(Meter meter, long periodNs, Reading milliwatts) {
    return new PowerGauge(meter, periodNs, polled(milliwatts), null, 0);
  }

  static Source polled(Reading milliwatts) {
    return nowNs -> {
      long value = milliwatts.get();
      if (value <= 0) {
        throw new IOException("it gives no power above 0 W");
      }
      return List.of(new Point(nowNs, value));
    };
  }

  @Override
  public Meter meter() {
    return meter;
  }

  @Override
  public long periodNs() {
    return periodNs;
  }

  @Override
  public List<PowerSample.Step> read(long nowNs) throws IOException {
    return read(nowNs, false);
  }

  @Override
  public List<PowerSample.Step> flush(long nowNs) throws IOException {
    return read(nowNs, true);
  }

  private List<PowerSample.Step> read(long nowNs, boolean flush) throws IOException {
    List<PowerSample.Step> steps = new ArrayList<>();
    for (Point point : source.read(nowNs)) {
      Point previous = latest;
      if (previous == null || point.timeNs - previous.timeNs > CounterGauge.SILENCE_NS) {
        stepStartNs = point.timeNs;
        stepMicrojoules = 0;
        offsetMicrojoules = Double.NaN;
        latest = point;
      } else if (point.timeNs > previous.timeNs && (flush || !isStale(previous, point))) {
        stepMicrojoules +=
            (double) point.milliwatts * (double) (point.timeNs - previous.timeNs) / 1e6;
        latest = point;
        if (point.timeNs - stepStartNs >= SHORTEST_STEP_NS || (flush && point.timeNs == nowNs)) {
          steps.add(closeStep(point.timeNs));
        }
      }
    }
    if (counterMicrojoules != null
        && latest != null
        && (Double.isNaN(offsetMicrojoules) || nowNs - countedNs >= counterPeriodNs)) {
      compare(counterMicrojoules, latest, nowNs);
    }
    return steps;
  }

  /** A mean that is published once in its interval stands for the time up to its next change. */
  private boolean isStale(Point previous, Point point) {
    return point.milliwatts == previous.milliwatts
        && point.timeNs - previous.timeNs
            < Math.min(meter.averagingNs() * 3 / 2, CounterGauge.SILENCE_NS / 2);
  }

  private PowerSample.Step closeStep(long endNs) {
    double paid = Math.max(-stepMicrojoules / 4, Math.min(stepMicrojoules / 4, owedMicrojoules));
    owedMicrojoules -= paid;
    long microjoules = Math.round(stepMicrojoules + paid);
    long milliwatts = Math.round(1e6 * stepMicrojoules / (double) (endNs - stepStartNs));
    PowerSample.Step step = new PowerSample.Step(stepStartNs, endNs, microjoules, milliwatts);
    totalMicrojoules += (double) microjoules;
    stepMicrojoules = 0;
    stepStartNs = endNs;
    return step;
  }

  private void compare(Reading counter, Point point, long nowNs) {
    countedNs = nowNs;
    double sinceMicrojoules =
        (double) point.milliwatts * (double) (nowNs - COUNTER_AGE_NS - point.timeNs) / 1e6;
    double offset;
    try {
      offset = (double) counter.get() - (totalMicrojoules + stepMicrojoules + sinceMicrojoules);
    } catch (IOException e) {
      return; // the integral stands until the counter is back
    }
    double error = offset - offsetMicrojoules;
    if (!(Math.abs(error) < totalMicrojoules)) { // the first reading, or one after a reset
      offsetMicrojoules = offset;
      firstMilliwatts = point.milliwatts;
      error = 0;
    }
    double blur = (double) Math.max(firstMilliwatts, point.milliwatts) * COUNTER_AGE_NS / 1e6;
    owedMicrojoules = Math.copySign(Math.max(0, Math.abs(error) - blur), error);
  }
}
