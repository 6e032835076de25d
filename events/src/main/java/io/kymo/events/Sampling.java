package io.kymo.events;

/**
 * What a {@link Timing#SAMPLED} row holds beside its timed launches. It all adds up, and the
 * estimate is made from the sums.
 *
 * @param launches all of them, timed or not
 * @param others each timed launch, {@code weight - 1} times: the untimed ones that it stands for
 * @param squaredWeights the sum of the squares of those numbers
 * @param correctionNs the sum of each {@link KernelSample#correctionNs} times its weight
 */
public record Sampling(long launches, Durations others, long squaredWeights, long correctionNs) {
  /** With fewer random samples than this, their own spread says too little. */
  private static final int TRUSTED_SAMPLES = 4;

  /** The histogram hides a spread below about this share of the mean. */
  private static final double LEAST_SPREAD = 0.01;

  /** A device may have delays that the host cannot see, and so no correction covers. */
  private static final double LEAST_DOUBT_NS = 4000;

  public Sampling plus(Sampling other) {
    return new Sampling(
        Amounts.plus(launches, other.launches),
        others.plus(other.others),
        Amounts.plus(squaredWeights, other.squaredWeights),
        Amounts.plus(correctionNs, other.correctionNs));
  }

  /**
   * All launches: the timed ones as they were, and the rest like the random samples. The first
   * launches, which are often slow, stand only for themselves unless there is nothing else.
   */
  public Durations estimate(Durations timed) {
    long untimed = launches - timed.count();
    if (untimed <= 0 || timed.count() == 0) {
      return timed;
    } else if (others.count() > 0) {
      return timed.plus(others.scaledTo(untimed));
    }
    Durations.Recorder median = new Durations.Recorder();
    median.record(timed.percentileNs(50), untimed);
    return timed.plus(median.snapshot());
  }

  /**
   * Half the width of the total's interval: 95% for the sampling, plus half of the correction. With
   * no random sample, the untimed launches may be anything.
   */
  public long marginNs(Durations timed) {
    double untimed = (double) Math.max(0, launches - timed.count());
    double samples =
        Math.max(1, Math.pow((double) others.count(), 2) / (double) Math.max(1, squaredWeights));
    Durations evidence = samples >= TRUSTED_SAMPLES ? others : timed;
    double size = samples >= TRUSTED_SAMPLES ? samples : (double) timed.count();
    double meanNs = (double) evidence.meanNs();
    double spreadNs =
        size < 2 || others.count() == 0
            ? meanNs
            : evidence.deviationNs() * Math.sqrt(size / (size - 1));
    double freedom = Math.max(1, size - 1);
    double studentT = 1.96 + 2.4 / freedom + 3.5 / (freedom * freedom);
    double randomNs =
        studentT
            * Math.max(spreadNs, LEAST_SPREAD * meanNs)
            * Math.sqrt(untimed * untimed / samples + untimed);
    return Math.round(
        randomNs + Math.max(0.5 * (double) correctionNs, LEAST_DOUBT_NS * (double) launches));
  }
}
