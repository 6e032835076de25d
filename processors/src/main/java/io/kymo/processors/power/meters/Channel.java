package io.kymo.processors.power.meters;

import io.kymo.events.PowerSample;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A meter that is being read, and how that is going. */
final class Channel {
  /** A driver may fail now and then, and a counter loses nothing by that. */
  private static final long GRACE_NS = 500_000_000;

  final Found found;
  private volatile PowerSample.@Nullable Step latest;
  private volatile String failure;
  private volatile long succeededNs = System.nanoTime();

  Channel(Found found) {
    this.found = found;
    failure = found.failure();
  }

  List<PowerSample.Step> read(boolean flush) {
    try {
      long nowNs = System.nanoTime();
      List<PowerSample.Step> steps = flush ? found.gauge().flush(nowNs) : found.gauge().read(nowNs);
      if (!steps.isEmpty()) {
        latest = steps.get(steps.size() - 1);
      }
      succeededNs = System.nanoTime();
      failure = "";
      return steps;
    } catch (IOException e) {
      failure = String.valueOf(e.getMessage());
      return List.of();
    }
  }

  /** Whether a step that reaches this time is yet to come, and is not overdue. */
  boolean owesStep(long timeNs) {
    PowerSample.Step step = latest;
    return failure.isEmpty()
        && step != null
        && step.endNs() < timeNs
        && System.nanoTime() - step.endNs() < (step.endNs() - step.timeNs()) * 3 / 2;
  }

  /** Why it cannot be read now; empty if it can. */
  String failure() {
    long silentNs = System.nanoTime() - succeededNs;
    if (failure.isEmpty()) {
      return silentNs > CounterGauge.SILENCE_NS ? "it does not answer" : "";
    }
    return silentNs > GRACE_NS || !found.works() ? failure : "";
  }
}
