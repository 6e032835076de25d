package io.kymo.processors.tuning;

import io.kymo.events.TuningDecision;
import java.util.List;

/**
 * A choice, and what is known of it. NaN stands for what was not measured.
 *
 * @param logCost what it cost when it was chosen
 */
record Verdict(
    TuningDecision.State state,
    List<Integer> choice,
    double gain,
    double gainMargin,
    double logCost) {
  static Verdict unmeasured(TuningDecision.State state, List<Integer> choice) {
    return new Verdict(state, choice, Double.NaN, Double.NaN, Double.NaN);
  }
}
