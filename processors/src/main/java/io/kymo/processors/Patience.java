package io.kymo.processors;

/** Decides whether a subscriber hangs. */
final class Patience {
  static final long HANG_NS = 10_000_000_000L;

  /** Results are a sign of life too, but a timer can make them for ever. */
  private static final long RESULTS_ONLY_NS = 60_000_000_000L;

  /** A longer time between two looks means that the whole collector was suspended. */
  private static final long LONGEST_STEP_NS = 2_000_000_000;

  /** An operator such as publishOn takes many batches at once, and then none for a long time. */
  private static final long PER_QUEUED_BATCH_NS = 200_000_000;

  private long lookedNs = System.nanoTime();
  private long sinceInputNs;
  private long sinceLifeNs;
  private long taken;
  private long mostRequested;
  private boolean delivering;

  void requested(long batches) {
    mostRequested = Math.max(mostRequested, batches);
  }

  void tookInput() {
    lookedNs = System.nanoTime();
    sinceInputNs = 0;
    sinceLifeNs = 0;
    taken++;
    delivering = true;
  }

  void delivered() {
    delivering = false;
  }

  void gaveResult() {
    sinceLifeNs = 0;
  }

  /**
   * Whether it hangs.
   *
   * @param hasWork whether it has had something to do since the last look
   * @param isHeld whether it waits for its results to be fetched
   */
  boolean isExhausted(boolean hasWork, boolean isHeld) {
    long nowNs = System.nanoTime();
    long stepNs = hasWork ? Math.min(nowNs - lookedNs, LONGEST_STEP_NS) : 0;
    lookedNs = nowNs;
    sinceInputNs += stepNs;
    sinceLifeNs += isHeld ? 0 : stepNs;
    long queued = delivering ? 0 : Math.min(taken, mostRequested);
    return sinceLifeNs >= HANG_NS + queued * PER_QUEUED_BATCH_NS || sinceInputNs >= RESULTS_ONLY_NS;
  }

  String complaint() {
    return sinceLifeNs >= HANG_NS
        ? "it hung for " + sinceLifeNs / 1_000_000_000 + " s"
        : "for 60 s it neither took an event nor completed";
  }
}
