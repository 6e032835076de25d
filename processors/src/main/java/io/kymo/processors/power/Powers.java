package io.kymo.processors.power;

import io.kymo.events.Estimate;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.mult.VectorVectorMult_DDRM;

/** One meter's fitted watts by column. */
final class Powers {
  /** A power counts as unknown while more than this part of that spread remains. */
  static final double UNRESOLVED = 0.45;

  /** What a sensor may be off by, and a kernel's power may move with clocks and temperature. */
  private static final double SYSTEMATIC_ERROR = 0.05;

  /** The part of the spread by which hot kernels raise the others' power. */
  private static final double CROSSTALK = 0.025;

  private static final double DEVIATIONS = 2.5;

  private final double[] watts;
  private final DMatrixRMaj covariance;

  /** How far kernels' powers lie apart, before any reading is seen. */
  private final double spreadWatts;

  /** The part of the job's time whose steps also hold time before or after the job. */
  private final double edgePart;

  Powers(double[] watts, DMatrixRMaj covariance, double spreadWatts, double edgePart) {
    this.edgePart = edgePart;
    this.watts = watts;
    this.covariance = covariance;
    this.spreadWatts = spreadWatts;
  }

  /** The most that a meter's reading may stand for. */
  static double withError(double joules) {
    return (1 + SYSTEMATIC_ERROR) * joules;
  }

  /** What its mix adds to its joules by time. */
  double correction(Account account) {
    double joules = 0;
    for (int i = 0; i < account.excessSeconds.length; i++) {
      joules += account.excessSeconds[i] * watts[i];
    }
    return joules;
  }

  /** The standard deviation of its joules. */
  double deviation(Account account) {
    if (account.pooledSeconds >= 0.9 * account.sharedSeconds) {
      return spreadWatts * account.sharedSeconds; // most rows of a large job: nothing is known
    }
    DMatrixRMaj excess =
        DMatrixRMaj.wrap(watts.length, 1, Arrays.copyOf(account.excessSeconds, watts.length));
    double fitted = VectorVectorMult_DDRM.innerProdA(excess, covariance, excess);
    return Math.hypot(
        Math.sqrt(Math.max(0, fitted)),
        spreadWatts * (account.pooledSeconds + edgePart * account.sharedSeconds));
  }

  boolean isApportioned(Account account, double deviation) {
    return deviation > UNRESOLVED * spreadWatts * account.sharedSeconds;
  }

  /** The joules with their interval, which goes no higher than is possible. */
  Estimate estimate(Account account, double joules, double deviation, double mostJoules) {
    double margin =
        DEVIATIONS * deviation
            + SYSTEMATIC_ERROR * joules
            + CROSSTALK * spreadWatts * account.sharedSeconds;
    return new Estimate(
        Math.round(1e6 * joules),
        Math.round(1e6 * Math.max(0, joules - margin)),
        Math.round(1e6 * Math.max(joules, Math.min(mostJoules, joules + margin))));
  }
}
