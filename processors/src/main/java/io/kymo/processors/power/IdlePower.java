package io.kymo.processors.power;

/**
 * What a device draws with nothing to do: its least in a pause of the job, or else before the job.
 */
final class IdlePower {
  /** A pause that draws this much more than some work did was not idle. */
  private static final double NOISE = 1.15;

  private double inPause = Double.POSITIVE_INFINITY;
  private double beforeJob = Double.POSITIVE_INFINITY;
  private double least = Double.POSITIVE_INFINITY;

  void add(double watts, boolean isPause) {
    least = Math.min(least, watts);
    inPause = isPause ? Math.min(inPause, watts) : inPause;
  }

  void addBeforeJob(double watts) {
    beforeJob = Math.min(beforeJob, watts);
  }

  /** NaN while it is unknown. */
  double watts() {
    double watts =
        inPause <= NOISE * least && inPause < Double.POSITIVE_INFINITY ? inPause : beforeJob;
    return watts <= NOISE * least && watts < Double.POSITIVE_INFINITY ? watts : Double.NaN;
  }

  /** What no kernel on a GPU draws less than. */
  double floorWatts() {
    return Double.isNaN(watts()) ? 0 : 0.95 * Math.min(watts(), least);
  }
}
