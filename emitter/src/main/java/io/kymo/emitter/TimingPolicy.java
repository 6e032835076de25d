package io.kymo.emitter;

/** How kernels on asynchronous backends are timed. Synchronous backends are never fenced. */
public enum TimingPolicy {
  /** The best way available, which is {@link #FENCE}. */
  AUTO,
  /** Fence before and after each kernel. */
  FENCE,
  /** Never fence, and report only the time to launch. */
  LAUNCH
}
