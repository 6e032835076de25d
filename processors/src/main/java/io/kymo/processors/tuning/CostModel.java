package io.kymo.processors.tuning;

import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.decomposition.TriangularSolver_DDRM;
import org.ejml.dense.row.decomposition.chol.CholeskyDecompositionInner_DDRM;

/** A Gaussian process over the logarithm of the cost, for one guess at its smoothness and noise. */
final class CostModel {
  /** How alike two points are that differ in one unordered output. */
  private static final double SHARED_ACROSS_CATEGORIES = 0.3;

  /**
   * A guess at the surface.
   *
   * @param reach the distance over which costs stay alike, as a share of an output's range
   * @param deviation how much they vary
   * @param noise how much one reading does
   */
  record Shape(double reach, double deviation, double noise) {}

  final Shape shape;

  /** The logarithm of the readings' likelihood. */
  final double evidence;

  private final Space space;
  private final List<int[]> points;
  private final double priorMean;
  private final double[] factor;
  private final double[] whitened;

  /** With the readings of each point, and the cost that they come to. */
  CostModel(
      Space space,
      Shape shape,
      List<int[]> points,
      List<Readings> readings,
      double[] costs,
      double priorMean) {
    this.space = space;
    this.shape = shape;
    this.points = points;
    this.priorMean = priorMean;
    int size = points.size();
    DMatrixRMaj covariance = new DMatrixRMaj(size, size);
    whitened = new double[size];
    for (int i = 0; i < size; i++) {
      for (int j = 0; j <= i; j++) {
        double value = covariance(points.get(i), points.get(j));
        covariance.data[i * size + j] = value;
        covariance.data[j * size + i] = value;
      }
      covariance.data[i * size + i] += shape.noise * shape.noise / readings.get(i).count();
      whitened[i] = costs[i] - priorMean;
    }
    if (!new CholeskyDecompositionInner_DDRM(true).decompose(covariance)) {
      throw new IllegalStateException("a covariance with noise is positive definite");
    }
    factor = covariance.data;
    TriangularSolver_DDRM.solveL(factor, whitened, size);
    double sum = 0;
    for (int i = 0; i < size; i++) {
      sum -= whitened[i] * whitened[i] / 2 + Math.log(factor[i * size + i]);
    }
    evidence = sum;
  }

  /** Matérn's, of order 5/2. */
  private double covariance(int[] a, int[] b) {
    double distance = Math.sqrt(5 * space.squaredDistance(a, b)) / shape.reach;
    double value =
        shape.deviation
            * shape.deviation
            * (1 + distance + distance * distance / 3)
            * Math.exp(-distance);
    for (int i = space.mismatches(a, b); i > 0; i--) {
      value *= SHARED_ACROSS_CATEGORIES;
    }
    return value;
  }

  record Belief(double mean, double variance) {}

  Belief at(int[] point) {
    double[] weights = new double[whitened.length];
    for (int i = 0; i < weights.length; i++) {
      weights[i] = covariance(point, points.get(i));
    }
    TriangularSolver_DDRM.solveL(factor, weights, weights.length);
    double mean = priorMean;
    double variance = shape.deviation * shape.deviation;
    for (int i = 0; i < weights.length; i++) {
      mean += weights[i] * whitened[i];
      variance -= weights[i] * weights[i];
    }
    return new Belief(mean, Math.max(1e-10, variance));
  }
}
