package io.kymo.events;

/** Fitted energy, with the interval in which the truth should lie. */
public record Estimate(long microjoules, long lowMicrojoules, long highMicrojoules) {
  /** The bounds add up too, since errors of one sensor and one fit are not independent. */
  public Estimate plus(Estimate other) {
    return new Estimate(
        Amounts.plus(microjoules, other.microjoules),
        Amounts.plus(lowMicrojoules, other.lowMicrojoules),
        Amounts.plus(highMicrojoules, other.highMicrojoules));
  }
}
