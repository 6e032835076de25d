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

  /** As in sampling.c. */
  private static final int FIRST_LAUNCHES = 4;

  private static final long ROUND_NS = 20_000_000;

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

  /** The latest sample, until its cost is known. */
  private @Nullable Pending pending;

  private record Pending(Tally kernel, SampleCost cost) {}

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
    if (pending != null) {
      pending.cost.launch(timeNs, Math.round(kernel.deviceNs.value));
    }
  }

  private Tally kernel(int name) {
    return kernels.computeIfAbsent(name, any -> new Tally());
  }

  void endLaunch(long startNs, long endNs) {
    if (pending != null && pending.cost.isWait(startNs, endNs)) {
      await(startNs);
    }
  }

  /** The application waits for the device, which ends the latest sample's effect. */
  void await(long timeNs) {
    if (pending != null) {
      double costNs = (double) pending.cost.nsIfAwaitedAt(timeNs);
      pending.kernel.costNs.add(costNs);
      spentNs += costNs;
      everSpentNs += costNs;
      pending = null;
    }
  }

  void addSample(int name, FencedLaunch launch, long deviceNs, long latencyNs) {
    await(launch.waitingNs());
    Tally kernel = kernel(name);
    kernel.deviceNs.add((double) deviceNs);
    kernel.deviationNs.add(Math.abs((double) deviceNs - kernel.deviceNs.value));
    pending = new Pending(kernel, new SampleCost(launch, latencyNs, severalQueues ? deviceNs : 0));
    severalQueues = false;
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
      double samples = share * grantNs / Math.max(SampleCost.LEAST_NS, kernel.costNs.value);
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
