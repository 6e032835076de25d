package io.kymo.processors;

/** Decides whether a subscriber hangs. */
final class Patience {
  static final long HANG_NS = 10_000_000_000L;

  /** Results are a sign of life too, but a timer can make them for ever. */
  private static final long RESULTS_ONLY_NS = 60_000_000_000L;

  /** A longer time between two looks means that the whole collector was suspended. */
  private static final long LONGEST_STEP_NS = 2_000_000_000;

  private long lookedNs = System.nanoTime();
  private long sinceInputNs;
  private long sinceLifeNs;

  void tookInput() {
    lookedNs = System.nanoTime();
    sinceInputNs = 0;
    sinceLifeNs = 0;
  }

  void gaveResult() {
    sinceLifeNs = 0;
  }

  /**
   * Whether it hangs.
   *
   * @param owesProgress whether it has had something to do since the last look
   */
  boolean isExhausted(boolean owesProgress) {
    long nowNs = System.nanoTime();
    long stepNs = owesProgress ? Math.min(nowNs - lookedNs, LONGEST_STEP_NS) : 0;
    lookedNs = nowNs;
    sinceInputNs += stepNs;
    sinceLifeNs += stepNs;
    return sinceLifeNs >= HANG_NS || sinceInputNs >= RESULTS_ONLY_NS;
  }

  String complaint() {
    return sinceLifeNs >= HANG_NS
        ? "it hung for 10 s"
        : "for 60 s it neither took an event nor completed";
  }
}
