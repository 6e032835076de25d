package io.kymo.processors.tuning;

/** Notices when a settled choice has become clearly worse than it was. */
final class Watch {
  private static final double LEAST_RISE = Math.log(1.25);

  private final double[] window;
  private final double rise;
  private double usualLogCost;
  private int filled;

  /**
   * For one choice.
   *
   * @param usualLogCost NaN to take it from the first readings
   * @param falseAlarms earlier searches that only found the same choice again, which make it slower
   */
  Watch(double usualLogCost, int falseAlarms) {
    this.usualLogCost = usualLogCost;
    window = new double[7 << Math.min(6, falseAlarms)];
    rise = LEAST_RISE * (1 + falseAlarms / 2.0);
  }

  double usualLogCost() {
    return usualLogCost;
  }

  /** Returns whether it has degraded: all but the best quarter of the latest readings are worse. */
  boolean add(double logCost) {
    window[filled++] = logCost;
    if (filled < window.length) {
      return false;
    }
    filled = 0;
    double median = Readings.medianOf(window);
    double quartile = window[window.length / 4];
    if (Double.isNaN(usualLogCost)) {
      usualLogCost = median;
    } else if (median < usualLogCost) {
      usualLogCost += (median - usualLogCost) / 4;
    }
    return quartile > usualLogCost + rise;
  }
}
