package io.kymo.events;

/** Adds counts and times that come from many processes. */
public final class Amounts {
  private Amounts() {}

  /** Stops at the largest long, 292 years in nanoseconds: a negative sum could not be read back. */
  public static long plus(long a, long b) {
    long sum = a + b;
    return a > 0 && b > 0 && sum < 0 ? Long.MAX_VALUE : sum;
  }
}
