package io.kymo.sinks.kafka;

import io.kymo.events.Batch;
import io.kymo.events.Counts;
import io.kymo.events.Event;
import io.kymo.events.OpenWork;
import io.kymo.events.RegionPath;
import io.kymo.events.TimingRow;
import io.kymo.events.TimingWindow;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Cuts a window with many rows into several that add up to it, so that each fits a record. */
final class WindowCutter {
  private WindowCutter() {}

  /** Well under a broker's default limit of 1 MiB, since the size is only estimated. */
  private static final int PIECE_BYTES = 200_000;

  private static final int ROW_BYTES = 200;
  private static final int NUMBER_BYTES = 5;

  static Batch cut(Batch batch) {
    if (batch.nonKernels().stream().noneMatch(TimingWindow.class::isInstance)) {
      return batch;
    }
    Batch.Builder pieces = new Batch.Builder(batch.process());
    batch.forEach(
        event -> {
          if (event instanceof TimingWindow window) {
            cut(window, pieces::add);
          } else {
            pieces.add(event);
          }
        });
    return pieces.build();
  }

  /** The last piece has the counts and the open work. */
  private static void cut(TimingWindow whole, Consumer<Event> pieces) {
    List<TimingRow> rows = new ArrayList<>();
    long bytes = 0;
    for (TimingRow row : whole.rows()) {
      long rowBytes = sizeOf(row);
      if (bytes + rowBytes > PIECE_BYTES && !rows.isEmpty()) {
        pieces.accept(piece(whole, Counts.NONE, rows, List.of()));
        rows.clear();
        bytes = 0;
      }
      rows.add(row);
      bytes += rowBytes;
    }
    pieces.accept(piece(whole, whole.counts(), rows, whole.open()));
  }

  private static TimingWindow piece(
      TimingWindow whole, Counts counts, List<TimingRow> rows, List<OpenWork> open) {
    return new TimingWindow(whole.process(), whole.timeNs(), whole.endNs(), counts, rows, open);
  }

  private static long sizeOf(TimingRow row) {
    long bytes = ROW_BYTES + (long) NUMBER_BYTES * row.durations().histogram().length;
    for (RegionPath at = row.key().path(); at.depth() > 0; at = at.parent()) {
      bytes += at.name().length() + NUMBER_BYTES;
    }
    return bytes;
  }
}
