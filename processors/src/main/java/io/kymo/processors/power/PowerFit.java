package io.kymo.processors.power;

import io.kymo.events.Meter;
import io.kymo.events.PowerSample;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Learns one meter's lag, idle power and power for each column, from its readings as they come. */
final class PowerFit {
  /** As seen on an H100. */
  private static final long GPU_SMOOTHING_NS = 12_000_000;

  /**
   * Clocks and temperature make errors that no number of readings averages away. Without this
   * limit, a long fixed loop would seem to tell its kernels apart by the jitter in their times.
   */
  private static final double TRUSTED_READINGS_PER_COLUMN = 12;

  private static final double INDEPENDENT_READINGS_PER_SECOND = 10;

  /** A mix that differs by this much from the last is news. */
  private static final double NEW_MIX = 0.15;

  /** How far one kernel's power may change along with the mix, as from one phase to the next. */
  private static final double PHASE_ERROR = 0.25;

  /** The part of the spread by which a GPU's power between kernels may differ from idle. */
  private static final double GPU_BETWEEN_SPREAD = 0.3;

  /** Columns this alike are taken for parts of one loop. */
  private static final double SAME_LOOP = 0.7;

  /** How far a GPU exceeds its limit in a mix, where it is not slowed as it is alone. */
  private static final double BURST = 1.4;

  final Mixes mixes;
  private final Meter meter;
  private final long smoothingNs;
  final IdlePower idle = new IdlePower();
  private final Lags lags = new Lags();
  private final double[] parts = new double[Columns.LIMIT];
  private final double[] latestMix = new double[Columns.LIMIT];
  private long mixesSeen;
  private long stepNs;
  private double seconds;
  private double joules;
  private double mostWatts;

  PowerFit(Meter meter) {
    this.meter = meter;
    smoothingNs = meter.part() == Meter.Part.GPU ? GPU_SMOOTHING_NS : 0;
    mixes = new Mixes(smoothingNs);
  }

  /** How much later than the work the meter shows its energy. */
  long delayNs() {
    long averagedNs = stepNs == 0 ? 0 : Math.max(0, meter.averagingNs() - stepNs) / 2;
    return lags.bestNs() + smoothingNs + averagedNs;
  }

  /** Takes a step that has a power. */
  void add(PowerSample.Step step, int columns) {
    long toNs = step.endNs();
    long lengthNs = toNs - step.timeNs();
    long fromNs = toNs - (meter.averagingNs() > 0 ? meter.averagingNs() : lengthNs);
    stepNs = stepNs == 0 ? lengthNs : stepNs + (lengthNs - stepNs) / 8;
    if (!mixes.covers(fromNs - Mixes.LAG_SPAN_NS, toNs + Mixes.LEAD_NS)) {
      return;
    }
    double watts = Objects.requireNonNull(step.milliwatts()) / 1e3;
    mostWatts = Math.max(mostWatts, watts);
    // Errors grow with the power, above all near the limit.
    double scale = Math.max(watts, Math.max(1e-3, mostWatts / 8));
    lags.add(mixes, fromNs, toNs, parts, columns, watts, 1 / (scale * scale));
    idle.add(watts, parts[Columns.PAUSE] > 0.99);
    seconds += (double) lengthNs / 1e9;
    joules += watts * (double) lengthNs / 1e9;
    double change = 0;
    for (int i = 0; i < columns; i++) {
      change += Math.abs(parts[i] - latestMix[i]);
    }
    if (change > NEW_MIX) {
      mixesSeen++;
      System.arraycopy(parts, 0, latestMix, 0, columns);
    }
  }

  void pool(int column) {
    mixes.pool(column);
    lags.pool(column);
  }

  /** The powers as they now seem, for a job that has drawn so much in so long. */
  Powers solve(int columns, double jobJoules, double jobSeconds) {
    double centre = seconds > 0 ? joules / seconds : jobJoules / jobSeconds;
    double edgePart = Math.min(1, (double) stepNs / 2e9 / jobSeconds);
    Long limit = meter.limitMilliwatts();
    double spread =
        Math.max(
            1e-3, Math.max(centre / 2, Math.max(mostWatts, limit == null ? 0 : limit / 1e3) / 3));
    double[] prior = new double[columns];
    double[] precisions = new double[columns];
    Arrays.fill(prior, centre);
    Arrays.fill(precisions, 1 / (spread * spread));
    prior[Columns.OVERLAP] = 0;
    if (meter.part() == Meter.Part.GPU && !Double.isNaN(idle.watts())) {
      prior[Columns.BETWEEN] = idle.watts();
      precisions[Columns.BETWEEN] /= GPU_BETWEEN_SPREAD * GPU_BETWEEN_SPREAD;
    }
    double readings = (double) lags.readings();
    if (readings < 2) {
      return new Powers(
          prior,
          CommonOps_DDRM.diag(Arrays.stream(precisions).map(p -> 1 / p).toArray()),
          spread,
          edgePart);
    }
    double trusted =
        Math.min(
            readings,
            Math.min(
                TRUSTED_READINGS_PER_COLUMN * columns, INDEPENDENT_READINGS_PER_SECOND * seconds));
    lags.reconsider(prior, precisions, trusted);
    Regression regression = lags.best();
    double leastVariance = Lags.LEAST_ERROR * Lags.LEAST_ERROR;
    double variance =
        lags.variance(regression, regression.solve(leastVariance, prior, precisions).watts());
    double ofPhases = Math.pow(PHASE_ERROR / (double) Math.max(1, mixesSeen), 2);
    Regression.Solution broad =
        regression.solve(
            readings * (Math.max(variance, leastVariance) / trusted + ofPhases), prior, precisions);
    DMatrixRMaj covariance = broad.covariance();
    lags.addDoubt(covariance);
    double[] watts = broad.watts().clone();
    fixUnresolved(broad.watts(), covariance, spread, watts, precisions);
    return new Powers(
        solveWithinBounds(variance, watts, precisions, covariance), covariance, spread, edgePart);
  }

  /** Kernels that cannot be told apart get their loop's mean power, which divides it by time. */
  private void fixUnresolved(
      double[] broad, DMatrixRMaj covariance, double spread, double[] watts, double[] precisions) {
    Regression regression = lags.best();
    double[] variances = contrasts(covariance);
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
          sum += regression.presence(j) * broad[j];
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
      mean.set(i, lags.best().presence(i));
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

  /**
   * Holds the column that is furthest out of bounds at its bound, until none is. That adds doubt.
   */
  private double[] solveWithinBounds(
      double variance, double[] prior, double[] precisions, DMatrixRMaj covariance) {
    Long limit = meter.limitMilliwatts();
    double most = limit == null ? Double.MAX_VALUE : BURST * limit / 1e3;
    // A host's idle power may include code that draws more than a kernel does.
    double least = meter.part() == Meter.Part.GPU ? Math.min(most, idle.floorWatts()) : 0;
    for (int round = 0; ; round++) {
      double[] watts = lags.best().solve(variance, prior, precisions).watts();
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
      covariance.add(worst, worst, excess * excess);
      prior[worst] = Math.max(least, Math.min(most, watts[worst]));
      precisions[worst] = Regression.FIXED;
    }
  }
}
