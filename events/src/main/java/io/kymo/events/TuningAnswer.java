package io.kymo.events;

import java.util.List;

/**
 * What a process is to be told when it asks.
 *
 * @param best stands whenever there is no trial to hand out
 * @param trial for the next request alone, after which requests wait briefly for another answer;
 *     empty once the problem has settled
 * @param stride without a trial, one context in so many is measured; a power of two
 */
public record TuningAnswer(
    ProcessInfo process,
    long timeNs,
    int problem,
    List<Integer> best,
    List<Integer> trial,
    int stride)
    implements TuningEvent {
  public TuningAnswer {
    best = List.copyOf(best);
    trial = List.copyOf(trial);
  }
}
