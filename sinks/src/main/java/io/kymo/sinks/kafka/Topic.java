package io.kymo.sinks.kafka;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Metadata;
import io.kymo.events.Notice;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessStarted;
import io.kymo.events.TuningDecision;
import io.kymo.events.Window;
import java.util.ArrayList;
import java.util.List;

/** The two topics that collectors write. */
public enum Topic {
  /** Every event but the windows, as a recording holds them. */
  EVENTS,

  /**
   * The windows, with each process's start, metadata, notices, decisions and end: all that a report
   * needs.
   */
  SUMMARIES;

  /** The part of a batch that belongs in this topic. */
  Batch select(Batch batch) {
    if (this == EVENTS) {
      return batch.withoutWindows();
    }
    List<Event> selected = new ArrayList<>();
    for (Event event : batch.nonKernels()) {
      if (event instanceof Window || describesProcess(event)) {
        selected.add(event);
      }
    }
    return Batch.of(batch.process(), selected);
  }

  /** Whether both topics hold the event. */
  static boolean describesProcess(Event event) {
    return event instanceof ProcessStarted
        || event instanceof Metadata
        || event instanceof Notice
        || event instanceof TuningDecision
        || event instanceof ProcessEnded;
  }
}
