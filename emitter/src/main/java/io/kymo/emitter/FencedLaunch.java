package io.kymo.emitter;

/**
 * The times around a launch that was fenced as a sample.
 *
 * @param waitingNs before the fence that waits for earlier work
 * @param idleNs after it, and before a fence that has nothing to wait for
 * @param startNs after that one
 * @param launchedNs when the launch returned
 * @param endNs after the closing fence
 */
record FencedLaunch(long waitingNs, long idleNs, long startNs, long launchedNs, long endNs) {
  private static final long NOISE_NS = 1_000;

  long idleFenceNs() {
    return startNs - idleNs;
  }

  long launchNs() {
    return launchedNs - startNs;
  }

  long fencedNs() {
    return endNs - startNs;
  }

  /** How long the fences held the thread. */
  long heldNs() {
    return endNs - waitingNs - launchNs();
  }

  /** Whether the launch returned before its work was done. A reduction into a scalar does not. */
  boolean returnedEarly() {
    return endNs - launchedNs > 2 * idleFenceNs() + NOISE_NS;
  }
}
