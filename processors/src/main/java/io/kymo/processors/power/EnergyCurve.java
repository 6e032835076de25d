package io.kymo.processors.power;

import io.kymo.events.PowerSample;
import java.util.ArrayDeque;
import java.util.Deque;

/** A meter's steps as energy over time, read from front to back so that none is used twice. */
final class EnergyCurve {
  private final Deque<PowerSample.Step> steps = new ArrayDeque<>();
  private long readNs = Long.MIN_VALUE;
  private long endNs = Long.MIN_VALUE;

  /** Of the stretch that {@link #readTo} last passed. */
  double joules;

  boolean covered;
  boolean timed;
  boolean stepEnded;

  /** Returns false for a step that is empty or out of order. */
  boolean add(PowerSample.Step step) {
    if (step.timeNs() < endNs || step.endNs() <= step.timeNs()) {
      return false;
    }
    steps.add(step);
    endNs = step.endNs();
    return true;
  }

  /** How far the readings go. */
  long endNs() {
    return endNs;
  }

  /** Reads a slice, and also whatever a change of lag has left between it and the one before. */
  void readTo(long toNs) {
    readNs = readNs == Long.MIN_VALUE ? toNs - Slice.NS : readNs;
    joules = 0;
    covered = false;
    timed = true;
    stepEnded = false;
    for (PowerSample.Step step : steps) {
      if (step.timeNs() >= toNs) {
        break;
      }
      long ns = Math.min(toNs, step.endNs()) - Math.max(readNs, step.timeNs());
      joules +=
          step.microjoules()
              / 1e6
              * (double) Math.max(0, ns)
              / (double) (step.endNs() - step.timeNs());
      if (step.endNs() > toNs - Slice.NS) {
        covered = true;
        timed &= step.milliwatts() != null;
      }
      if (Math.abs(step.endNs() - toNs) <= Slice.NS / 2) {
        stepEnded = true;
      }
    }
    readNs = Math.max(readNs, toNs);
    while (!steps.isEmpty() && steps.getFirst().endNs() <= toNs - Mixes.LAG_SPAN_NS) {
      steps.remove();
    }
  }
}
