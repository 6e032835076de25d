package io.kymo.events;

import org.jspecify.annotations.Nullable;

/**
 * A process's part of one meter's energy and time. The parts of all processes add up to the meter.
 *
 * @param meteredNs time with readings
 * @param gapNs time without
 * @param unattributedMicrojoules drawn while it was unknown which kernels ran
 * @param apportioned the kernels whose rows are {@link EnergyRow#apportioned}, taken together
 * @param idleMilliwatts the whole meter's power while no kernel runs, once that is known
 * @param latestMilliwatts the whole meter's power in the last second
 * @param failure why the meter could not be read, if that has happened
 */
public record MeterShare(
    Meter meter,
    long meteredNs,
    long gapNs,
    long kernelMicrojoules,
    long outsideMicrojoules,
    long unattributedMicrojoules,
    @Nullable Estimate apportioned,
    @Nullable Long idleMilliwatts,
    @Nullable Long latestMilliwatts,
    String failure) {

  /** Meters are found a moment after a job starts, which is not worth a mark in a longer job. */
  static boolean isNotable(long missingNs, long presentNs) {
    return missingNs > presentNs / 40;
  }

  /** Whether its gaps matter. */
  public boolean isIncomplete() {
    return isNotable(gapNs, meteredNs);
  }

  public long microjoules() {
    return Amounts.plus(
        Amounts.plus(kernelMicrojoules, outsideMicrojoules), unattributedMicrojoules);
  }

  /** Where the two differ on the meter's power, the other is taken for the later. */
  public MeterShare plus(MeterShare other) {
    Estimate theirs = other.apportioned;
    return new MeterShare(
        other.meter,
        Amounts.plus(meteredNs, other.meteredNs),
        Amounts.plus(gapNs, other.gapNs),
        Amounts.plus(kernelMicrojoules, other.kernelMicrojoules),
        Amounts.plus(outsideMicrojoules, other.outsideMicrojoules),
        Amounts.plus(unattributedMicrojoules, other.unattributedMicrojoules),
        apportioned == null ? theirs : theirs == null ? apportioned : apportioned.plus(theirs),
        other.idleMilliwatts != null ? other.idleMilliwatts : idleMilliwatts,
        other.latestMilliwatts,
        other.failure.isEmpty() ? failure : other.failure);
  }
}
