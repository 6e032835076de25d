package io.kymo.events;

/** A step of the tuning loop: a problem, then answers and their outcomes, and decisions. */
public sealed interface TuningEvent extends Event
    permits TuningProblem, TuningOutcome, TuningAnswer, TuningDecision {}
