package io.kymo.events;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Consecutive events of one process. The stream moves in batches because a Reactor operator per
 * event would cost more than the event; {@code flatMapIterable(Batch::events)} undoes them. A
 * {@link ProcessStarted} is always first in its batch; otherwise, where one batch ends has no
 * meaning.
 */
public record Batch(ProcessInfo process, List<Event> events) {
  public Batch {
    events = List.copyOf(events);
  }

  public static Batch of(Event event) {
    return new Batch(event.process(), List.of(event));
  }

  /** The batch with only the events that pass. */
  public Batch filter(Predicate<? super Event> keep) {
    List<Event> kept = new ArrayList<>(events.size());
    for (Event event : events) {
      if (keep.test(event)) {
        kept.add(event);
      }
    }
    return kept.size() == events.size() ? this : new Batch(process, kept);
  }
}
