package io.kymo.events;

/** How far a process had got when it was last seen. */
public enum ProcessState {
  RUNNING,
  /** It called {@code Kokkos::finalize}. */
  FINISHED,
  /** It exited or was killed before that. */
  ABORTED
}
