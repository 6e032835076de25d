package io.kymo.events;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The energy of one kernel, or of one region with all that ran inside it.
 *
 * @param measured false for modelled energy, which has rows of its own
 * @param meteredNs the part of its time that the energy covers
 * @param missedNs the time in which a meter that it draws on had a gap, or was unattributed
 * @param aboveIdleMicrojoules absent while the device's idle power is unknown
 * @param apportioned whether the readings cannot tell it from the work around it, so that their
 *     energy was split by time
 */
public record EnergyRow(
    TimingRow.Key key,
    boolean measured,
    long meteredNs,
    long missedNs,
    Estimate energy,
    @Nullable Long aboveIdleMicrojoules,
    boolean apportioned) {

  /** Whether enough of its energy is missing that its interval says nothing. */
  public boolean isIncomplete() {
    return MeterShare.isNotable(missedNs, meteredNs);
  }

  public double lowWatts() {
    return 1e3 * energy.lowMicrojoules() / Math.max(1, meteredNs);
  }

  public double highWatts() {
    return 1e3 * energy.highMicrojoules() / Math.max(1, meteredNs);
  }

  /** What makes two of them the same row. */
  public List<Object> identity() {
    return List.of(key, measured);
  }

  /** With the same row of another process, or of another time. */
  public EnergyRow plus(EnergyRow other) {
    return plus(
        other, Amounts.plus(meteredNs, other.meteredNs), Amounts.plus(missedNs, other.missedNs));
  }

  /** With the same row on another meter, which ran at the same time. */
  public EnergyRow beside(EnergyRow other) {
    return plus(other, Math.max(meteredNs, other.meteredNs), Math.max(missedNs, other.missedNs));
  }

  private EnergyRow plus(EnergyRow other, long ns, long missed) {
    Long mine = aboveIdleMicrojoules;
    Long theirs = other.aboveIdleMicrojoules;
    return new EnergyRow(
        key,
        measured,
        ns,
        missed,
        energy.plus(other.energy),
        mine == null || theirs == null ? null : Amounts.plus(mine, theirs),
        apportioned || other.apportioned);
  }
}
