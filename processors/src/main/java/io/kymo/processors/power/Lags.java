package io.kymo.processors.power;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.mult.VectorVectorMult_DDRM;

/** One regression for each lag that a meter may have, and the choice among them. */
final class Lags {
  /** Relative errors of a reading: assumed before there are any, and the least that is believed. */
  private static final double FIRST_ERROR = 0.05;

  static final double LEAST_ERROR = 0.025;
  private static final int FIRST_ERROR_READINGS = 3;

  /** A lag this long is a priori e times less likely than none. */
  private static final double USUAL_LAG_NS = 20e6;

  private final Regression[] regressions = new Regression[Mixes.LAGS_NS.length];
  private int best;
  private long readings;
  private long readingsAtChoice;

  /** How the other lags' powers differ from the best one's, times the root of their probability. */
  private final List<double[]> doubts = new ArrayList<>();

  Lags() {
    Arrays.setAll(regressions, i -> new Regression());
  }

  Regression best() {
    return regressions[best];
  }

  long bestNs() {
    return Mixes.LAGS_NS[best];
  }

  long readings() {
    return readings;
  }

  /** Adds a reading of this stretch, and leaves its mix under the best lag in {@code parts}. */
  void add(
      Mixes mixes,
      long fromNs,
      long toNs,
      double[] parts,
      int columns,
      double watts,
      double weight) {
    for (int turn = 1; turn <= regressions.length; turn++) {
      int i = (best + turn) % regressions.length;
      mixes.mean(fromNs - Mixes.LAGS_NS[i], toNs - Mixes.LAGS_NS[i], parts, columns);
      regressions[i].add(parts, columns, watts, weight);
    }
    readings++;
  }

  void pool(int column) {
    for (Regression regression : regressions) {
      regression.pool(column);
    }
  }

  /** The variance of a reading's relative error, were these the powers. */
  double variance(Regression regression, double[] watts) {
    double spare = Math.max((double) readings / 4, (double) (readings - watts.length));
    double misfit = regression.misfit(watts) + FIRST_ERROR_READINGS * FIRST_ERROR * FIRST_ERROR;
    return Math.max(1e-5, misfit / (spare + FIRST_ERROR_READINGS));
  }

  /**
   * Chooses again once there are a quarter more readings, of which so many count as independent.
   */
  void reconsider(double[] prior, double[] precisions, double trusted) {
    if (readings <= readingsAtChoice * 5 / 4) {
      return;
    }
    readingsAtChoice = readings;
    double[][] watts = new double[regressions.length][];
    double[] scores = new double[regressions.length];
    for (int i = 0; i < regressions.length; i++) {
      watts[i] = regressions[i].solve(LEAST_ERROR * LEAST_ERROR, prior, precisions).watts();
      double variance = variance(regressions[i], watts[i]) + LEAST_ERROR * LEAST_ERROR;
      scores[i] =
          -trusted / 2 * Math.log(variance) - (double) Math.abs(Mixes.LAGS_NS[i]) / USUAL_LAG_NS;
      best = i == 0 || scores[i] > scores[best] ? i : best;
    }
    double[] odds =
        Arrays.stream(scores).map(score -> Math.exp((score - scores[best]) / 2)).toArray();
    double sum = Arrays.stream(odds).sum();
    doubts.clear();
    for (int i = 0; i < regressions.length; i++) {
      double[] doubt = new double[prior.length];
      for (int column = 0; column < doubt.length; column++) {
        doubt[column] = Math.sqrt(odds[i] / sum) * (watts[i][column] - watts[best][column]);
      }
      doubts.add(doubt);
    }
  }

  /** In a periodic loop, another lag with other powers may explain the readings just as well. */
  void addDoubt(DMatrixRMaj covariance) {
    doubts.forEach(doubt -> addOuterProduct(covariance, doubt));
  }

  private static void addOuterProduct(DMatrixRMaj covariance, double[] vector) {
    DMatrixRMaj column =
        DMatrixRMaj.wrap(covariance.numRows, 1, Arrays.copyOf(vector, covariance.numRows));
    VectorVectorMult_DDRM.addOuterProd(1, column, column, covariance);
  }
}
