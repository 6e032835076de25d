package io.kymo.events;

/** What a duration measures. Durations of different timings are never added into one row. */
public enum Timing {
  /** Work on a synchronous backend, timed by the calling thread. */
  HOST,
  /** Work on a GPU, by its own timestamps. For several pieces of work, the sum of their times. */
  DEVICE,
  /** A {@link KernelSample}, or a row estimated from those, whose launches were all counted. */
  SAMPLED,
  /** Work on an asynchronous backend, between two fences; includes the second fence's cost. */
  FENCED,
  /** Only the time to submit asynchronous work. It says nothing of how long that work ran. */
  LAUNCH
}
