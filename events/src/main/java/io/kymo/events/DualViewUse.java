package io.kymo.events;

/**
 * One side of a DualView was brought up to date or marked as changed.
 *
 * @param onDevice whether that side is the device's
 */
public record DualViewUse(
    ProcessInfo process, long timeNs, Action action, String label, long address, boolean onDevice)
    implements Event {

  /** What was done to it. */
  public enum Action {
    SYNC,
    MODIFY
  }
}
