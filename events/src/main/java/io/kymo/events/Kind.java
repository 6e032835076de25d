package io.kymo.events;

/** The kinds of timed work. */
public enum Kind {
  FOR,
  REDUCE,
  SCAN,
  FENCE,
  COPY,
  REGION,
  SECTION;

  public boolean isKernel() {
    return this == FOR || this == REDUCE || this == SCAN;
  }
}
