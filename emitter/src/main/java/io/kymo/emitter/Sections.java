package io.kymo.emitter;

import io.kymo.events.OpenWork;
import io.kymo.events.Section;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One process's running sections, which nest with nothing and may stop on another thread. */
final class Sections {
  private final Map<Long, Frame> running = new LinkedHashMap<>();
  private final Ledger ledger;

  Sections(Ledger ledger) {
    this.ledger = ledger;
  }

  /** The label is null if the id is no section's. */
  void start(Lane lane, long id, @Nullable Label label) {
    Frame earlier = running.get(id);
    if (label == null) {
      ledger.unmatched(lane, "start of an unknown section");
    } else if (earlier != null && earlier.gapsBefore == ledger.gaps) {
      ledger.unmatched(lane, "start of a running section");
    } else {
      Frame frame = new Frame(label.siteIn(lane.scope));
      frame.startNs = lane.nowNs;
      frame.gapsBefore = ledger.gaps;
      running.put(id, frame);
    }
  }

  void stop(Lane lane, long id) {
    Frame frame = running.remove(id);
    if (frame != null) {
      long durationNs = Math.max(0, lane.nowNs - frame.startNs);
      ledger.add(
          new Section(frame.site, frame.startNs, durationNs, 0, frame.gapsBefore != ledger.gaps));
    } else if (ledger.gaps == 0) { // otherwise its start may be among the dropped
      ledger.unmatched(lane, "stop of a section with no start");
    }
  }

  /** A section that is destroyed while it runs ends there. */
  void destroy(Lane lane, long id) {
    if (running.containsKey(id)) {
      stop(lane, id);
    }
  }

  void describe(List<OpenWork> open) {
    for (Frame frame : running.values()) {
      if (frame.gapsBefore == ledger.gaps) {
        open.add(frame.describe());
      }
    }
  }
}
