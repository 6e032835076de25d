package io.kymo.processors.tuning;

import java.util.Arrays;

/** The latest logarithms of one point's cost. Medians keep a lost time slice from counting. */
final class Readings {
  private static final int KEPT = 31;

  private final double[] latest = new double[KEPT];
  private long total;
  private double median = Double.NaN;

  void add(double logCost) {
    latest[(int) (total++ % KEPT)] = logCost;
    median = medianOf(Arrays.copyOf(latest, count()));
  }

  int count() {
    return (int) Math.min(total, KEPT);
  }

  /** NaN without any. */
  double median() {
    return median;
  }

  /** How far one reading strays, as a standard deviation; NaN with under three. */
  double noise() {
    double[] offsets = new double[count()];
    Arrays.setAll(offsets, i -> Math.abs(latest[i] - median));
    return offsets.length < 3
        ? Double.NaN
        : 1.48 * medianOf(offsets) * offsets.length / (offsets.length - 1.2);
  }

  static double medianOf(double[] values) {
    Arrays.sort(values);
    return (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
  }
}
