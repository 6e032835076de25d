package io.kymo.processors.power;

import io.kymo.events.Meter;
import io.kymo.events.PowerSample;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Learns one meter's lag, idle power and power for each column, from its readings as they come. */
final class PowerFit {
  /** As seen on an H100. */
  private static final long GPU_SMOOTHING_NS = 12_000_000;

  /** Relative errors of a reading: assumed before there are any, and the least that is believed. */
  private static final double FIRST_ERROR = 0.05;

  private static final double LEAST_ERROR = 0.025;
  private static final int FIRST_ERROR_READINGS = 3;

  /**
   * Clocks and temperature make errors that no number of readings averages away. Without this
   * limit, a long fixed loop would seem to tell its kernels apart by the jitter in their times.
   */
  private static final double TRUSTED_READINGS_PER_COLUMN = 12;

  private static final double INDEPENDENT_READINGS_PER_SECOND = 10;

  /** Columns this alike are taken for parts of one loop. */
  private static final double SAME_LOOP = 0.7;

  /** How far a GPU exceeds its limit in a mix, where it is not slowed as it is alone. */
  private static final double BURST = 1.4;

  final Mixes mixes;
  private final Meter meter;
  private final long smoothingNs;
  private final Regression[] byLag = new Regression[Mixes.LAGS_NS.length];
  private final double[] parts = new double[Columns.LIMIT];
  private int lag;
  private long readings;
  private long readingsAtLagChoice;
  private double seconds;
  private double joules;
  private double mostWatts;
  private double idleWatts = Double.NaN;

  PowerFit(Meter meter) {
    this.meter = meter;
    smoothingNs = meter.part() == Meter.Part.GPU ? GPU_SMOOTHING_NS : 0;
    mixes = new Mixes(smoothingNs);
    Arrays.setAll(byLag, i -> new Regression());
  }

  /** How much later than the work the meter shows its energy. */
  long delayNs() {
    return Mixes.LAGS_NS[lag] + smoothingNs;
  }

  /** The least power in a step with no kernel; NaN until there is one. */
  double idleWatts() {
    return idleWatts;
  }

  void add(PowerSample.Step step, int columns) {
    Long milliwatts = step.milliwatts();
    long toNs = step.endNs();
    long fromNs = meter.averagingNs() > 0 ? toNs - meter.averagingNs() : step.timeNs();
    if (milliwatts == null || !mixes.covers(fromNs - Mixes.LAG_SPAN_NS, toNs + Mixes.LEAD_NS)) {
      return;
    }
    double watts = milliwatts / 1e3;
    mostWatts = Math.max(mostWatts, watts);
    // Errors grow with the power, above all near the limit.
    double scale = Math.max(watts, Math.max(1e-3, mostWatts / 8));
    for (int i = byLag.length - 1; i >= 0; i--) {
      mixes.mean(fromNs - Mixes.LAGS_NS[i], toNs - Mixes.LAGS_NS[i], parts, columns);
      byLag[i].add(parts, columns, watts, 1 / (scale * scale));
      if (i == lag && parts[Columns.OUTSIDE] > 0.99 && !(idleWatts < watts)) {
        idleWatts = watts;
      }
    }
    readings++;
    seconds += (double) (step.endNs() - step.timeNs()) / 1e9;
    joules += watts * (double) (step.endNs() - step.timeNs()) / 1e9;
  }

  void pool(int column) {
    mixes.pool(column);
    for (Regression regression : byLag) {
      regression.pool(column);
    }
  }

  /**
   * The powers as they now seem.
   *
   * @param meanWatts stands in until there are readings
   */
  Powers solve(int columns, double meanWatts) {
    double centre = seconds > 0 ? joules / seconds : meanWatts;
    Long limit = meter.limitMilliwatts();
    double spread =
        Math.max(
            1e-3, Math.max(centre / 2, Math.max(mostWatts, limit == null ? 0 : limit / 1e3) / 3));
    double[] prior = new double[columns];
    double[] precisions = new double[columns];
    Arrays.fill(prior, centre);
    Arrays.fill(precisions, 1 / (spread * spread));
    prior[Columns.OVERLAP] = 0;
    if (readings < 2) {
      return new Powers(
          prior, CommonOps_DDRM.diag(Arrays.stream(precisions).map(p -> 1 / p).toArray()), spread);
    }
    if (readings > readingsAtLagChoice * 5 / 4) {
      readingsAtLagChoice = readings;
      chooseLag(prior, precisions);
    }
    Regression regression = byLag[lag];
    double variance = errorVariance(regression, prior, precisions);
    double trusted =
        Math.min(TRUSTED_READINGS_PER_COLUMN * columns, INDEPENDENT_READINGS_PER_SECOND * seconds);
    double cautious =
        Math.max(variance, LEAST_ERROR * LEAST_ERROR) * Math.max(1, (double) readings / trusted);
    Regression.Solution broad = regression.solve(cautious, prior, precisions);
    double[] watts = broad.watts().clone();
    fixUnresolved(broad, spread, watts, precisions);
    return new Powers(solveWithinBounds(variance, watts, precisions), broad.covariance(), spread);
  }

  private double errorVariance(Regression regression, double[] prior, double[] precisions) {
    double misfit =
        regression.misfit(regression.solve(LEAST_ERROR * LEAST_ERROR, prior, precisions).watts());
    double spare = Math.max((double) readings / 4, (double) (readings - prior.length));
    double variance =
        (misfit + FIRST_ERROR_READINGS * FIRST_ERROR * FIRST_ERROR)
            / (spare + FIRST_ERROR_READINGS);
    return Math.max(variance, 1e-5);
  }

  /** Takes a lag only where it explains the readings clearly better than a shorter one. */
  private void chooseLag(double[] prior, double[] precisions) {
    double best = Double.MAX_VALUE;
    for (int i = 0; i < byLag.length; i++) {
      double score =
          (double) readings * Math.log(errorVariance(byLag[i], prior, precisions))
              + (double) Math.abs(Mixes.LAGS_NS[i]) / 1e7;
      if (score < best) {
        best = score;
        lag = i;
      }
    }
  }

  /** Kernels that cannot be told apart get their loop's mean power, which divides it by time. */
  private void fixUnresolved(
      Regression.Solution broad, double spread, double[] watts, double[] precisions) {
    Regression regression = byLag[lag];
    double[] variances = contrasts(broad.covariance());
    int[] unresolved =
        IntStream.range(0, watts.length)
            .filter(i -> variances[i] > Math.pow(Powers.UNRESOLVED * spread, 2))
            .toArray();
    for (int i : unresolved) {
      double weights = 0;
      double sum = 0;
      for (int j : unresolved) {
        if (i >= Columns.POOL && j >= Columns.POOL && regression.likeness(i, j) > SAME_LOOP) {
          weights += regression.presence(j);
          sum += regression.presence(j) * broad.watts()[j];
        }
      }
      watts[i] = weights > 0 ? sum / weights : watts[i];
      precisions[i] = Regression.FIXED;
    }
  }

  /**
   * Each column's variance; for a kernel, that of its difference from the mean kernel. Their common
   * level may be unknown, as where they always overlap, while their differences are plain.
   */
  private double[] contrasts(DMatrixRMaj covariance) {
    int columns = covariance.numRows;
    DMatrixRMaj mean = new DMatrixRMaj(columns, 1);
    for (int i = Columns.POOL; i < columns; i++) {
      mean.set(i, byLag[lag].presence(i));
    }
    CommonOps_DDRM.divide(mean, Math.max(1e-30, CommonOps_DDRM.elementSum(mean)));
    DMatrixRMaj withMean = CommonOps_DDRM.mult(covariance, mean, null);
    double ofMean = CommonOps_DDRM.dot(mean, withMean);
    double[] variances = new double[columns];
    Arrays.setAll(
        variances,
        i -> covariance.get(i, i) + (i < Columns.POOL ? 0 : ofMean - 2 * withMean.get(i)));
    return variances;
  }

  /** Holds the column that is furthest out of bounds at its bound, until none is. */
  private double[] solveWithinBounds(double variance, double[] prior, double[] precisions) {
    Long limit = meter.limitMilliwatts();
    double most = limit == null ? Double.MAX_VALUE : BURST * limit / 1e3;
    // A host's idle power may include code that draws more than a kernel does.
    double least =
        meter.part() == Meter.Part.GPU && idleWatts > 0 ? Math.min(most, 0.95 * idleWatts) : 0;
    for (int round = 0; ; round++) {
      double[] watts = byLag[lag].solve(variance, prior, precisions).watts();
      int worst = -1;
      double excess = 1e-3;
      for (int i = 0; i < watts.length; i++) {
        double beyond = Math.max(least - watts[i], watts[i] - most);
        if (i != Columns.OVERLAP && beyond > excess) {
          worst = i;
          excess = beyond;
        }
      }
      if (worst < 0 || round == watts.length) {
        return watts;
      }
      prior[worst] = Math.max(least, Math.min(most, watts[worst]));
      precisions[worst] = Regression.FIXED;
    }
  }
}
