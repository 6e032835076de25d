package io.kymo.emitter;

/** How kernels on asynchronous backends are timed. Synchronous backends are never fenced. */
public enum TimingPolicy {
  /** The device's own times where they can be had, else {@link #SAMPLED}. */
  AUTO,
  /** Fence before and after each kernel. */
  FENCE,
  /** Never fence, and report only the time to launch. */
  LAUNCH,
  /** Fence a random share of the launches, and estimate the totals. */
  SAMPLED
}
