package io.kymo.emitter;

/**
 * What one sample costs the application. That is more than its fences' latency if it empties a
 * queue that would have kept the device busy while the host worked. So the queue is played on from
 * the sample, to see how long it is empty before the application would have waited anyway.
 */
final class SampleCost {
  /** The device idles after each of two fences. This is that on an H100, whatever was measured. */
  static final long LEAST_NS = 20_000;

  private static final long BLOCKED_NS = 40_000;

  private final FencedLaunch sample;
  private final long certainNs;
  private long deviceFreeNs;
  private long deviceIdleNs;

  /**
   * For a sample that has just ended.
   *
   * @param lostOverlapNs how long other threads or streams could have run beside it
   */
  SampleCost(FencedLaunch sample, long latencyNs, long lostOverlapNs) {
    this.sample = sample;
    certainNs = Math.max(LEAST_NS, 2 * latencyNs + sample.idleFenceNs()) + lostOverlapNs;
    deviceFreeNs = sample.endNs();
  }

  void launch(long timeNs, long deviceNs) {
    deviceIdleNs += Math.max(0, timeNs - deviceFreeNs);
    deviceFreeNs = Math.max(timeNs, deviceFreeNs) + deviceNs;
  }

  /** A later launch that blocks has found the queue full, or waits for its result. */
  boolean isWait(long launchStartNs, long launchEndNs) {
    return launchEndNs - launchStartNs > BLOCKED_NS && launchStartNs >= sample.endNs();
  }

  /** The cost, if the application waits for the device at this time. */
  long nsIfAwaitedAt(long timeNs) {
    return certainNs + Math.min(sample.heldNs(), deviceIdleNs + Math.max(0, timeNs - deviceFreeNs));
  }
}
