package io.kymo.sinks.kafka;

import io.kymo.events.Batch;
import io.kymo.events.Counts;
import io.kymo.events.EnergyRow;
import io.kymo.events.EnergyWindow;
import io.kymo.events.Event;
import io.kymo.events.RegionPath;
import io.kymo.events.TimingRow;
import io.kymo.events.TimingWindow;
import io.kymo.events.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/** Cuts a window with many rows into several that add up to it, so that each fits a record. */
final class WindowCutter {
  private WindowCutter() {}

  /** Well under a broker's default limit of 1 MiB, since the size is only estimated. */
  private static final int PIECE_BYTES = 200_000;

  private static final int ROW_BYTES = 200;
  private static final int NUMBER_BYTES = 5;

  static Batch cut(Batch batch) {
    if (batch.nonKernels().stream().noneMatch(Window.class::isInstance)) {
      return batch;
    }
    Batch.Builder pieces = new Batch.Builder(batch.process());
    batch.forEach(
        event -> {
          if (event instanceof TimingWindow window) {
            cut(window, pieces::add);
          } else if (event instanceof EnergyWindow window) {
            cut(window, pieces::add);
          } else {
            pieces.add(event);
          }
        });
    return pieces.build();
  }

  /** The last piece has the counts, the open work and the GPUs. */
  private static void cut(TimingWindow whole, Consumer<Event> pieces) {
    List<List<TimingRow>> parts =
        split(
            whole.rows(),
            row ->
                sizeOf(row.key())
                    + (row.sampling() == null ? 1L : 2L)
                        * NUMBER_BYTES
                        * row.durations().histogram().length);
    for (int i = 0; i < parts.size(); i++) {
      boolean last = i == parts.size() - 1;
      pieces.accept(
          new TimingWindow(
              whole.process(),
              whole.timeNs(),
              whole.endNs(),
              last ? whole.counts() : Counts.NONE,
              parts.get(i),
              last ? whole.open() : List.of(),
              last ? whole.gpus() : List.of()));
    }
  }

  private static void cut(EnergyWindow whole, Consumer<Event> pieces) {
    for (List<EnergyRow> rows : split(whole.rows(), row -> sizeOf(row.key()))) {
      pieces.accept(
          new EnergyWindow(
              whole.process(), whole.timeNs(), whole.endNs(), whole.run(), whole.meters(), rows));
    }
  }

  /** At least one part. */
  private static <R> List<List<R>> split(List<R> rows, ToLongFunction<R> size) {
    List<List<R>> parts = new ArrayList<>();
    int from = 0;
    long bytes = 0;
    for (int i = 0; i < rows.size(); i++) {
      long rowBytes = size.applyAsLong(rows.get(i));
      if (bytes + rowBytes > PIECE_BYTES && i > from) {
        parts.add(rows.subList(from, i));
        from = i;
        bytes = 0;
      }
      bytes += rowBytes;
    }
    parts.add(rows.subList(from, rows.size()));
    return parts;
  }

  private static long sizeOf(TimingRow.Key key) {
    long bytes = ROW_BYTES;
    for (RegionPath at = key.path(); at.depth() > 0; at = at.parent()) {
      bytes += at.name().length() + NUMBER_BYTES;
    }
    return bytes;
  }
}
