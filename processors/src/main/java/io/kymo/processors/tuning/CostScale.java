package io.kymo.processors.tuning;

import io.kymo.events.TuningOutcome;

/** Puts any goal's amounts on one scale, on which less is better and 0.01 is about 1%. */
final class CostScale {
  TuningOutcome.Goal goal = TuningOutcome.Goal.TIME;

  /** A declared amount may be zero or negative, so below this size the scale is linear. */
  private double unit;

  private double worst;

  /** An amount that is no number counts as worse than any so far. */
  double logCost(TuningOutcome outcome) {
    goal = outcome.goal();
    double amount = outcome.amount();
    if (goal == TuningOutcome.Goal.TIME) {
      return Math.log(amount);
    } else if (Double.isNaN(amount)) {
      return worst + 1;
    }
    unit = unit > 0 ? unit : Math.abs(amount) / 20;
    double size = unit > 0 ? Math.min(1e100, Math.abs(amount) / unit) : 0;
    double logCost =
        Math.signum(amount)
            * Math.log(size + Math.hypot(size, 1))
            * (goal == TuningOutcome.Goal.MAXIMIZE ? -1 : 1);
    worst = Math.max(worst, logCost);
    return logCost;
  }

  /** An advantage on the scale as a share of the default's amount. */
  double gain(double advantage) {
    return goal == TuningOutcome.Goal.MAXIMIZE ? Math.expm1(advantage) : -Math.expm1(-advantage);
  }
}
