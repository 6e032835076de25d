package io.kymo.emitter;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Steers a made-up program on a made-up clock, and compares its time with and without fences. */
class SteeringTest {
  private static final long US = 1000;
  private static final long LAUNCH_NS = 5 * US;
  private static final long LATENCY_NS = 5 * US;
  private static final int QUEUE_LIMIT = 1024;

  private final Random random = new Random(1);
  private final double[] periodsNs = new double[2];
  private final long[] samples = new long[2];

  /** Each step launches so many kernels, then works on the host, then perhaps fences. */
  private long run(
      double budget, long kernelNs, int launches, long hostNs, boolean fences, int steps) {
    Arrays.fill(periodsNs, budget > 0 ? 8e6 : Double.MAX_VALUE);
    Steering steering =
        new Steering(
            budget,
            new Steering.Controls() {
              @Override
              public void setPeriod(int name, double ns) {
                periodsNs[name] = ns;
              }

              @Override
              public void waiveFirstSamples(int count) {}
            });
    long[] latestNs = new long[2];
    double[] meanGapNs = new double[2];
    long nowNs = 0;
    long freeNs = 0;
    long steeredNs = 0;
    for (int step = 0; step < steps; step++) {
      for (int i = 0; i < launches; i++) {
        int slot = random.nextInt(500) == 0 ? 1 : 0;
        steering.launch(slot, 0, nowNs);
        meanGapNs[slot] += ((double) (nowNs - latestNs[slot]) - meanGapNs[slot]) / 64;
        latestNs[slot] = nowNs;
        if (random.nextDouble() < meanGapNs[slot] / periodsNs[slot]) {
          long startNs = Math.max(nowNs, freeNs + LATENCY_NS) + US;
          FencedLaunch sample =
              new FencedLaunch(
                  nowNs,
                  startNs - US,
                  startNs,
                  startNs + LAUNCH_NS,
                  startNs + LAUNCH_NS + kernelNs + LATENCY_NS);
          samples[slot]++;
          steering.addSample(slot, sample, kernelNs, LAUNCH_NS + LATENCY_NS);
          nowNs = sample.endNs();
        } else {
          nowNs = Math.max(nowNs + LAUNCH_NS, freeNs - QUEUE_LIMIT * kernelNs);
          freeNs = Math.max(nowNs, freeNs) + kernelNs;
        }
        if (budget > 0 && nowNs - steeredNs > 100_000 * US) {
          steering.steer(nowNs);
          steeredNs = nowNs;
        }
      }
      nowNs += hostNs;
      if (fences) {
        steering.await(nowNs);
        nowNs = Math.max(nowNs, freeNs + LATENCY_NS);
      }
    }
    return Math.max(nowNs, freeNs);
  }

  @ParameterizedTest
  @CsvSource({
    // kernel, launches, host work, fences
    "1, 100, 0, false",
    "50, 100, 0, false",
    "50, 1, 10, false",
    "50, 10, 0, true",
    "50, 100, 5000, true",
    "10000, 1, 10000, true"
  })
  void costsAtMostTwiceItsBudgetAndKeepsSampling(
      long kernelUs, int launches, long hostUs, boolean fences) {
    int steps = (int) Math.min(1_000_000 / launches, 60_000_000 / (kernelUs * launches));
    long plainNs = run(0, kernelUs * US, launches, hostUs * US, fences, steps);
    long sampledNs = run(0.01, kernelUs * US, launches, hostUs * US, fences, steps);

    assertThat((double) sampledNs / (double) plainNs).isBetween(1.001, 1.02);
    if (steps * launches > 100_000) {
      assertThat(samples[1])
          .as("the kernel with one launch in 500")
          .isGreaterThan(samples[0] / 100);
    }
  }
}
