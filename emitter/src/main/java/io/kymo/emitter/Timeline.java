package io.kymo.emitter;

import io.kymo.events.Tick;

/** The time axis of one job on one node. It counts from a whole Unix second, so ticks line up. */
record Timeline(long epochSeconds, long monotonicToEventNs) {

  /** The wall clock is read once, so a step in it later changes no duration. */
  static Timeline startingBefore(long monotonicNs, long unixNs) {
    long epochSeconds = Math.floorDiv(unixNs, Tick.PERIOD_NS) - 1;
    return new Timeline(epochSeconds, unixNs - epochSeconds * Tick.PERIOD_NS - monotonicNs);
  }

  /** The same axis, counted from another second. */
  Timeline from(long otherEpochSeconds) {
    long shiftNs = (epochSeconds - otherEpochSeconds) * Tick.PERIOD_NS;
    return new Timeline(otherEpochSeconds, monotonicToEventNs + shiftNs);
  }
}
