package io.kymo.events;

/** The kinds of timed work. */
public enum Kind {
  FOR,
  REDUCE,
  SCAN,
  FENCE,
  COPY,
  REGION,
  SECTION,
  /** Device work that no Kokkos kernel or copy launched, such as a library's or a graph's. */
  NATIVE;

  public boolean isKernel() {
    return this == FOR || this == REDUCE || this == SCAN || this == NATIVE;
  }
}
