package io.kymo.events;

import java.util.List;

/**
 * How one context went with a choice. Every trial has one; a settled choice has one now and then.
 *
 * @param choice for each output, a candidate's index
 * @param amount the goal's: the context's nanoseconds, or the value that the program declared
 * @param requests how many the process has made of this problem so far
 * @param waitedNs how long the request waited for its answer
 */
public record TuningOutcome(
    ProcessInfo process,
    long timeNs,
    int problem,
    List<Integer> choice,
    boolean ofTrial,
    Validity validity,
    Goal goal,
    double amount,
    long requests,
    long waitedNs)
    implements TuningEvent {
  public TuningOutcome {
    choice = List.copyOf(choice);
  }

  /** What is better. */
  public enum Goal {
    TIME,
    MINIMIZE,
    MAXIMIZE
  }

  /** Whether the amount says anything of the choice. */
  public enum Validity {
    VALID,
    /** Valid, and timed between two fences. */
    FENCED,
    /** A problem inside the context was still being searched. */
    DISTURBED,
    /** Its work ran on a device, and was not fenced. */
    UNTIMED
  }
}
