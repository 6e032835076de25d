package io.kymo.events;

import java.util.List;

/**
 * A process's energy from its start. Unlike other windows these do not add up over time: a better
 * fit changes the past, so each meter and row replaces the earlier one of its run.
 *
 * @param run as in {@link PowerSample#run}
 */
public record EnergyWindow(
    ProcessInfo process,
    long timeNs,
    long endNs,
    String run,
    List<MeterShare> meters,
    List<EnergyRow> rows)
    implements Window {
  public EnergyWindow {
    meters = List.copyOf(meters);
    rows = List.copyOf(rows);
  }
}
