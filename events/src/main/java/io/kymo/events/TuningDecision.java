package io.kymo.events;

import java.util.List;

/**
 * Where a problem stands, for all the job's processes on a node. It replaces earlier ones.
 *
 * @param problem its {@link TuningProblem#name}, with a number if another problem has that too
 * @param defaults empty for Kokkos's tile and team tuners, whose own choice is hidden
 * @param gain the share by which the choice beats the default; NaN if that was not measured
 * @param gainMargin half the width of its 95% interval
 * @param searchNs how much longer the trials took than the choice would have, with the waits for
 *     them
 */
public record TuningDecision(
    ProcessInfo process,
    long timeNs,
    String problem,
    State state,
    TuningOutcome.Goal goal,
    List<String> defaults,
    List<String> choice,
    double gain,
    double gainMargin,
    long trials,
    long searchNs)
    implements TuningEvent {
  public TuningDecision {
    defaults = List.copyOf(defaults);
    choice = List.copyOf(choice);
  }

  /** Where the choice comes from. */
  public enum State {
    SEARCHING,
    TUNED,
    /** Nothing was really better. */
    DEFAULT,
    /** An earlier run chose it, and measured the gain. */
    SAVED
  }
}
