package io.kymo.events;

import java.util.List;

/**
 * The spans that ended in a window. Its counts and rows add up across time, ranks and nodes.
 *
 * @param open the work still open at its end
 * @param gpus those on which the device has timed work
 */
public record TimingWindow(
    ProcessInfo process,
    long timeNs,
    long endNs,
    Counts counts,
    List<TimingRow> rows,
    List<OpenWork> open,
    List<GpuUse> gpus)
    implements Window {

  public TimingWindow {
    rows = List.copyOf(rows);
    open = List.copyOf(open);
    gpus = List.copyOf(gpus);
  }

  public TimingWindow(
      ProcessInfo process,
      long timeNs,
      long endNs,
      Counts counts,
      List<TimingRow> rows,
      List<OpenWork> open) {
    this(process, timeNs, endNs, counts, rows, open, List.of());
  }
}
