package io.kymo.processors.tuning;

import io.kymo.events.TuningOutcome;
import java.util.List;

/**
 * What a run hands on to the next.
 *
 * @param trials those of a search that has not ended; else empty
 */
record Findings(TuningOutcome.Goal goal, Verdict verdict, List<Trial> trials) {
  /** A point, with the goal's amount. */
  record Trial(List<Integer> point, double amount) {}
}
