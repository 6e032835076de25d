package io.kymo.processors.tuning;

import io.kymo.events.TuningOutcome;

/**
 * Puts a goal's amounts on a scale on which less is better and 0.01 is about 1%. It is their
 * logarithm while all are positive, and after that one that is linear near zero.
 */
final class CostScale {
  /** How much worse than the worst an amount is that is no number. */
  private static final double FAILURE = 2;

  final TuningOutcome.Goal goal;

  private boolean isSigned;
  private double unit;
  private double worst = Double.NaN;

  CostScale(TuningOutcome.Goal goal) {
    this.goal = goal;
  }

  /** Returns whether the scale had to change for this amount, so that earlier costs are void. */
  boolean admit(double amount) {
    if (Double.isNaN(amount)) {
      return false;
    }
    boolean changes = Double.isNaN(worst) || (amount <= 0 && !isSigned);
    isSigned |= amount <= 0;
    unit = unit > 0 ? unit : Math.abs(amount) / 20;
    worst = changes ? logCost(amount) : Math.max(worst, logCost(amount));
    return changes;
  }

  double logCost(double amount) {
    if (Double.isNaN(amount)) {
      return Double.isNaN(worst) ? 0 : worst + FAILURE;
    }
    double size = unit > 0 ? Math.min(1e100, Math.abs(amount) / unit) : 0;
    double logAmount =
        isSigned ? Math.signum(amount) * Math.log(size + Math.hypot(size, 1)) : Math.log(amount);
    return goal == TuningOutcome.Goal.MAXIMIZE ? -logAmount : logAmount;
  }

  /** An advantage on the scale as a share of the default's amount; NaN if shares mean nothing. */
  double gain(double advantage) {
    return isSigned
        ? Double.NaN
        : goal == TuningOutcome.Goal.MAXIMIZE ? Math.expm1(advantage) : -Math.expm1(-advantage);
  }
}
