package io.kymo.events;

import java.util.List;

/**
 * The spans that ended in a window. Its counts and rows add up across time, ranks and nodes.
 *
 * @param open the work still open at its end
 */
public record TimingWindow(
    ProcessInfo process,
    long timeNs,
    long endNs,
    Counts counts,
    List<TimingRow> rows,
    List<OpenWork> open)
    implements Window {

  public TimingWindow {
    rows = List.copyOf(rows);
    open = List.copyOf(open);
  }
}
