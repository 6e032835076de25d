package io.kymo.emitter;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sets how often each of one process's kernels is fenced, so that the fences cost its budget. Half
 * of that goes to all kernels alike, which protects the rare ones, and half by how much their
 * totals vary.
 */
final class Steering {
  /** The time over which rates are averaged. */
  private static final double MEMORY_NS = 3e9;

  /** What a job may spend beyond its budget, so that a short one is sampled too. */
  private static final double SLACK_NS = 10e6;

  /** Past so many kernels, not even the first launch is fenced beyond the budget. */
  private static final int PROTECTED_KERNELS = 1000;

  private static final int FIRST_LAUNCHES = 4;
  private static final long BLOCKED_NS = 40_000;
  private static final long ROUND_NS = 20_000_000;

  /** The device idles after each of two fences. This is that on an H100, whatever was measured. */
  private static final long LEAST_COST_NS = 20_000;

  /** What counting a launch costs, which comes out of the budget first. */
  private static final double COUNTING_NS = 40;

  /** What the connector looks up. */
  interface Controls {
    /** How far apart the samples of the kernel with this name's number should be. */
    void setPeriod(int name, double ns);

    void waiveFirstSamples(int count);
  }

  private static final class Tally {
    /** Fading with time. */
    double launches;

    final Mean deviceNs = new Mean();
    final Mean deviationNs = new Mean();
    final Mean costNs = new Mean();

    /** A kernel that has seemed steady may not be. */
    double uncertainNs() {
      return launches * (deviationNs.value + deviceNs.value / 20);
    }
  }

  /** It follows changes, but not one outlier. */
  private static final class Mean {
    double value;
    private int count;

    void add(double latest) {
      count = Math.min(count + 1, 16);
      value += (latest - value) / count;
    }
  }

  private final double budget;
  private final Controls controls;
  private final Map<Integer, Tally> kernels = new HashMap<>();
  private long roundNs = Long.MIN_VALUE;
  private double elapsedNs;
  private double spentNs;
  private long firstLaunchNs;
  private double everSpentNs;

  /**
   * A fence costs more than its latency if it empties a queue that would have kept the device busy
   * while the host worked. So the queue is played on from the latest sample, to see how long it is
   * empty before the application would have waited anyway.
   */
  private @Nullable Tally sampled;

  private long sampledEndNs;
  private double sampledCostNs;
  private double heldNs;
  private double deviceFreeNs;
  private double deviceIdleNs;

  /** Work on other threads or streams would have run beside a sample. */
  private int latestQueue;

  private boolean severalQueues;

  /** With a budget as a share of the process's time. */
  Steering(double budget, Controls controls) {
    this.budget = budget;
    this.controls = controls;
  }

  /** Counts a launch. {@code queue} tells threads and streams apart. */
  void launch(int name, int queue, long timeNs) {
    severalQueues |= queue != latestQueue && roundNs != Long.MIN_VALUE;
    latestQueue = queue;
    if (roundNs == Long.MIN_VALUE) {
      roundNs = timeNs;
      firstLaunchNs = timeNs;
    }
    Tally kernel = kernel(name);
    kernel.launches++;
    playQueueTo(timeNs);
    deviceFreeNs += kernel.deviceNs.value;
  }

  private Tally kernel(int number) {
    return kernels.computeIfAbsent(number, any -> new Tally());
  }

  private void playQueueTo(long timeNs) {
    deviceIdleNs += Math.max(0, (double) timeNs - deviceFreeNs);
    deviceFreeNs = Math.max((double) timeNs, deviceFreeNs);
  }

  /** A launch that blocks has found the queue full, or waits for its result. */
  void endLaunch(long startNs, long endNs) {
    if (endNs - startNs > BLOCKED_NS && startNs >= sampledEndNs) {
      await(startNs);
    }
  }

  /** The application waits for the device, which ends the latest sample's effect. */
  void await(long timeNs) {
    if (sampled != null) {
      playQueueTo(timeNs);
      double costNs = sampledCostNs + Math.min(heldNs, deviceIdleNs);
      sampled.costNs.add(costNs);
      spentNs += costNs;
      everSpentNs += costNs;
      sampled = null;
    }
  }

  void addSample(int name, FencedLaunch launch, long deviceNs, long latencyNs) {
    await(launch.waitingNs());
    Tally kernel = kernel(name);

    kernel.deviceNs.add((double) deviceNs);
    kernel.deviationNs.add(Math.abs((double) deviceNs - kernel.deviceNs.value));
    sampled = kernel;
    sampledCostNs =
        (double) Math.max(LEAST_COST_NS, 2 * latencyNs + launch.idleFenceNs())
            + (double) (severalQueues ? deviceNs : 0);
    severalQueues = false;
    sampledEndNs = launch.endNs();
    heldNs = (double) launch.heldNs();
    deviceFreeNs = (double) launch.endNs();
    deviceIdleNs = 0;
  }

  /** Sets new periods, if it is time to. */
  void steer(long timeNs) {
    if (roundNs == Long.MIN_VALUE || timeNs - roundNs < ROUND_NS) {
      return;
    }
    double fading = Math.exp((double) (roundNs - timeNs) / MEMORY_NS);
    elapsedNs += (double) (timeNs - roundNs);
    roundNs = timeNs;
    double uncertainNs = 1;
    double active = 0;
    double countingNs = 0;
    for (Tally kernel : kernels.values()) {
      uncertainNs += kernel.uncertainNs();
      active += Math.min(1, kernel.launches);
      countingNs += COUNTING_NS * kernel.launches;
    }
    double forFencesNs = Math.max(budget * elapsedNs - countingNs, budget * elapsedNs / 3);
    double overspent = Math.max(1, spentNs / forFencesNs);
    double grantNs = forFencesNs / (overspent * overspent);
    for (Map.Entry<Integer, Tally> entry : kernels.entrySet()) {
      Tally kernel = entry.getValue();
      double share = (1 / Math.max(1, active) + kernel.uncertainNs() / uncertainNs) / 2;
      double samples =
          share
              * grantNs
              / (kernel.costNs.value > 0
                  ? kernel.costNs.value
                  : Math.max(LEAST_COST_NS, sampledCostNs));
      controls.setPeriod(entry.getKey(), elapsedNs / samples);
      kernel.launches *= fading;
    }
    boolean inDebt = spentNs > forFencesNs + SLACK_NS;
    controls.waiveFirstSamples(
        !inDebt ? 0 : kernels.size() > PROTECTED_KERNELS ? FIRST_LAUNCHES : FIRST_LAUNCHES - 1);
    elapsedNs *= fading;
    spentNs *= fading;
  }

  boolean hasOverspent(long endNs) {
    return everSpentNs > 0
        && everSpentNs > 2 * budget * (double) (endNs - firstLaunchNs) + 5 * SLACK_NS;
  }
}
