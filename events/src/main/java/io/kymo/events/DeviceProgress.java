package io.kymo.events;

import java.util.List;

/**
 * How far a process's device times have come. While they are being read, one comes just before each
 * {@link Tick}.
 *
 * @param knownNs the device's work before this time has all been reported
 * @param untimed launches since the previous one whose device time was dropped or cut off; their
 *     spans have {@link Timing#LAUNCH}
 * @param untimedSinceNs those did not start before this
 * @param gpus what has been added since the previous one
 */
public record DeviceProgress(
    ProcessInfo process,
    long timeNs,
    long knownNs,
    long untimed,
    long untimedSinceNs,
    List<GpuUse> gpus)
    implements Event {
  public DeviceProgress {
    gpus = List.copyOf(gpus);
  }
}
