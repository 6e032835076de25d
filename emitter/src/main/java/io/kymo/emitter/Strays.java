package io.kymo.emitter;

import io.kymo.events.OpenWork;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Open kernels and fences that are on no thread's stack: their region or thread ended first, or a
 * gap may have swallowed their end. An exception in a kernel leaves one behind for ever.
 */
final class Strays {
  private static final int LIMIT = 65_536;

  private final Map<Long, Frame> frames = new LinkedHashMap<>();
  private final Ledger ledger;

  Strays(Ledger ledger) {
    this.ledger = ledger;
  }

  void add(Frame frame, Lane lane) {
    if (frame.id == Frame.NO_ID) {
      giveUp(frame, lane);
      return;
    }
    frames.put(frame.id, frame);
    if (frames.size() > LIMIT) {
      Iterator<Frame> oldest = frames.values().iterator();
      giveUp(oldest.next(), lane);
      oldest.remove();
    }
  }

  private void giveUp(Frame frame, Lane lane) {
    if (frame.gapsBefore == ledger.gaps) {
      ledger.unmatched(lane, "begin of " + frame.site.name() + " with no end");
    }
  }

  @Nullable Frame remove(long id) {
    return frames.remove(id);
  }

  /** Those known to be open, which leaves out any that began before a gap. */
  void describe(List<OpenWork> open) {
    for (Frame frame : frames.values()) {
      if (frame.gapsBefore == ledger.gaps) {
        open.add(frame.describe());
      }
    }
  }
}
