package io.kymo.events;

/**
 * A summary of one process from {@link #timeNs} to {@link #endNs}. Windows merge, so one may cover
 * a second or a whole run.
 */
public sealed interface Window extends Event
    permits TimingWindow, MemoryWindow, EnergyWindow, ResultWindow {
  long endNs();
}
