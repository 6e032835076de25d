package io.kymo.processors.power;

import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.decomposition.chol.CholeskyDecompositionInner_DDRM;
import org.ejml.dense.row.linsol.chol.LinearSolverChol_DDRM;
import org.ejml.interfaces.linsol.LinearSolverDense;

/** Weighted least squares of watts on the mix of work, as sums that take no more room over time. */
final class Regression {
  /** A precision that holds a column at its prior, in 1/W². */
  static final double FIXED = 1e8;

  /** The lower triangle, by row; a row appears with its column's first use. */
  private final double[][] products = new double[Columns.LIMIT][0];

  private final double[] moments = new double[Columns.LIMIT];
  private double squares;

  /** The most probable watts, and their covariance. */
  record Solution(DMatrixRMaj mean, LinearSolverDense<DMatrixRMaj> solver) {
    double[] watts() {
      return mean.data;
    }

    /** Costs twice what solving did. */
    DMatrixRMaj covariance() {
      DMatrixRMaj covariance = new DMatrixRMaj(mean.numRows, mean.numRows);
      solver.invert(covariance);
      return covariance;
    }
  }

  void add(double[] parts, int columns, double watts, double weight) {
    for (int i = 0; i < columns; i++) {
      double weighted = weight * parts[i];
      // Differences of running sums leave rounding errors where a kernel has not run.
      if (Math.abs(parts[i]) > 1e-9) {
        double[] row = row(i);
        for (int j = 0; j <= i; j++) {
          row[j] += weighted * parts[j];
        }
        moments[i] += weighted * watts;
      }
    }
    squares += weight * watts * watts;
  }

  private double[] row(int i) {
    if (products[i].length == 0) {
      products[i] = new double[i + 1];
    }
    return products[i];
  }

  private double product(int i, int j) {
    double[] row = products[Math.max(i, j)];
    return row.length == 0 ? 0 : row[Math.min(i, j)];
  }

  /** From 0, if two columns never run near each other, to 1, if they keep a fixed ratio. */
  double likeness(int i, int j) {
    double scale = Math.sqrt(product(i, i) * product(j, j));
    return scale > 0 ? product(i, j) / scale : 0;
  }

  double presence(int column) {
    return Math.sqrt(Math.max(0, product(column, column)));
  }

  void pool(int column) {
    row(Columns.POOL)[Columns.POOL] += product(column, Columns.POOL) + product(column, column);
    for (int i = 0; i < Columns.LIMIT; i++) {
      if (i != column) {
        row(Math.max(i, Columns.POOL))[Math.min(i, Columns.POOL)] += product(i, column);
      }
      row(Math.max(i, column))[Math.min(i, column)] = 0;
    }
    Columns.pool(moments, column);
  }

  /** Combines readings of this weighted variance with an independent prior for each column. */
  Solution solve(double variance, double[] priorWatts, double[] priorPrecisions) {
    int columns = priorWatts.length;
    DMatrixRMaj precision = new DMatrixRMaj(columns, columns);
    DMatrixRMaj evidence = new DMatrixRMaj(columns, 1);
    for (int i = 0; i < columns; i++) {
      for (int j = 0; j < columns; j++) {
        precision.unsafe_set(i, j, product(i, j) / variance);
      }
      precision.add(i, i, priorPrecisions[i]);
      evidence.set(i, moments[i] / variance + priorPrecisions[i] * priorWatts[i]);
    }
    LinearSolverDense<DMatrixRMaj> cholesky =
        new LinearSolverChol_DDRM(new CholeskyDecompositionInner_DDRM(true));
    if (!cholesky.setA(precision)) {
      throw new ArithmeticException("the fit of kernels' power has no solution");
    }
    DMatrixRMaj mean = new DMatrixRMaj(columns, 1);
    cholesky.solve(evidence, mean);
    return new Solution(mean, cholesky);
  }

  /** The weighted sum of squared errors. */
  double misfit(double[] watts) {
    double sum = squares;
    for (int i = 0; i < watts.length; i++) {
      sum -= 2 * watts[i] * moments[i];
      for (int j = 0; j < products[i].length; j++) {
        sum += (i == j ? 1 : 2) * watts[i] * watts[j] * products[i][j];
      }
    }
    return Math.max(0, sum);
  }
}
