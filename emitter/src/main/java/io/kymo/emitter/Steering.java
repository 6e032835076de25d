package io.kymo.emitter;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sets the odds at which one process's kernels are fenced, so that the fences cost its budget. Half
 * of that goes to all kernels alike, which protects the rare ones, and half by how much their
 * totals vary.
 */
final class Steering {
  /** The time over which rates are averaged. */
  private static final double MEMORY_NS = 3e9;

  /** Odds are good for about this long. If no new ones come, the connector lowers them itself. */
  private static final double ALLOWANCE_NS = 3e8;

  private static final long ROUND_NS = 20_000_000;

  /** The device idles after each of two fences. This is that on an H100, whatever was measured. */
  private static final long LEAST_COST_NS = 20_000;

  /** What counting a launch costs, which comes out of the budget first. */
  private static final double COUNTING_NS = 40;

  /** Where the odds go. */
  interface Odds {
    /** One launch in 2^halvings, until the slot has had {@code allowance} samples in all. */
    void set(int slot, int halvings, long allowance);
  }

  private static final class Slot {
    /** Fading with time. */
    double launches;

    long samples;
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
  private final Odds odds;
  private final Map<Integer, Slot> slots = new HashMap<>();
  private long roundNs = Long.MIN_VALUE;
  private double elapsedNs;
  private double spentNs;

  /**
   * A fence costs more than its latency if it empties a queue that would have kept the device busy
   * while the host worked. So the queue is played on from the latest sample, to see how long it is
   * empty before the application would have waited anyway.
   */
  private @Nullable Slot sampled;

  private double sampledCostNs;
  private double heldNs;
  private double deviceFreeNs;
  private double deviceIdleNs;

  /** Work on other threads or streams would have run beside a sample. */
  private int latestQueue;

  private boolean severalQueues;

  /** With a budget as a share of the process's time. */
  Steering(double budget, Odds odds) {
    this.budget = budget;
    this.odds = odds;
  }

  /** Counts a launch. {@code queue} tells threads and streams apart. */
  void launch(int slotNumber, int queue, long timeNs) {
    severalQueues |= queue != latestQueue && roundNs != Long.MIN_VALUE;
    latestQueue = queue;
    roundNs = roundNs == Long.MIN_VALUE ? timeNs : roundNs;
    Slot slot = slot(slotNumber);
    slot.launches++;
    playQueueTo(timeNs);
    deviceFreeNs += slot.deviceNs.value;
  }

  private Slot slot(int number) {
    return slots.computeIfAbsent(number, any -> new Slot());
  }

  private void playQueueTo(long timeNs) {
    deviceIdleNs += Math.max(0, (double) timeNs - deviceFreeNs);
    deviceFreeNs = Math.max((double) timeNs, deviceFreeNs);
  }

  /** The application waits for the device, which ends the latest sample's effect. */
  void await(long timeNs) {
    if (sampled != null) {
      playQueueTo(timeNs);
      double costNs = sampledCostNs + Math.min(heldNs, deviceIdleNs);
      sampled.costNs.add(costNs);
      spentNs += costNs;
      sampled = null;
    }
  }

  void addSample(int slotNumber, long samples, FencedLaunch launch, long deviceNs, long latencyNs) {
    await(launch.waitingNs());
    Slot slot = slot(slotNumber);
    slot.samples = samples;
    slot.deviceNs.add((double) deviceNs);
    slot.deviationNs.add(Math.abs((double) deviceNs - slot.deviceNs.value));
    sampled = slot;
    sampledCostNs =
        (double) Math.max(LEAST_COST_NS, 2 * latencyNs + launch.idleFenceNs())
            + (double) (severalQueues ? deviceNs : 0);
    severalQueues = false;
    heldNs = (double) launch.heldNs();
    deviceFreeNs = (double) launch.endNs();
    deviceIdleNs = 0;
  }

  /** Sets new odds, if it is time to. */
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
    for (Slot slot : slots.values()) {
      uncertainNs += slot.uncertainNs();
      active += Math.min(1, slot.launches);
      countingNs += COUNTING_NS * slot.launches;
    }
    double forFencesNs = Math.max(budget * elapsedNs - countingNs, budget * elapsedNs / 3);
    double overspent = Math.max(1, spentNs / forFencesNs);
    double grantNs = forFencesNs / (overspent * overspent);
    for (Map.Entry<Integer, Slot> entry : slots.entrySet()) {
      Slot slot = entry.getValue();
      double share = (1 / Math.max(1, active) + slot.uncertainNs() / uncertainNs) / 2;
      double samples =
          share
              * grantNs
              / (slot.costNs.value > 0
                  ? slot.costNs.value
                  : Math.max(LEAST_COST_NS, sampledCostNs));
      long halvings = Math.round(Math.log(Math.max(1, slot.launches / samples)) / Math.log(2));
      long allowance = slot.samples + Math.round(samples * ALLOWANCE_NS / elapsedNs);
      odds.set(entry.getKey(), (int) Math.min(Records.HALVINGS_LIMIT, halvings), allowance);
      slot.launches *= fading;
    }
    elapsedNs *= fading;
    spentNs *= fading;
  }
}
