package io.kymo.emitter;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Gap;
import io.kymo.events.Notice;
import io.kymo.events.OpenWork;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Tick;
import io.kymo.events.Unmatched;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One process's finished events, and its accounts of callbacks received, dropped and delayed. */
final class Ledger {
  final ProcessInfo process;

  /** Totals since the start. What is new in them goes into the next {@link Gap} or {@link Tick}. */
  long received;

  long dropped;
  long blockedNs;

  /** How often the stream has been interrupted. */
  int gaps;

  private final ArrayList<Event> events = new ArrayList<>();
  private final Set<String> notices = new HashSet<>();
  private long statedReceived;
  private long statedDropped;
  private long statedBlockedNs;

  Ledger(ProcessInfo process) {
    this.process = process;
  }

  void add(Event event) {
    events.add(event);
  }

  int size() {
    return events.size();
  }

  /** Turns the latest callback into a dropped one, if it made an event since {@code size}. */
  void dropLatest(int size) {
    if (events.size() > size) {
      events.subList(size, events.size()).clear();
      received--;
      dropped++;
      gaps++;
    }
  }

  void noticeOnce(long timeNs, String text) {
    if (notices.add(text)) {
      add(new Notice(process, timeNs, text));
    }
  }

  void unmatched(Lane lane, String what) {
    add(new Unmatched(process, lane.nowNs, lane.thread, what));
  }

  void stateDrops(long timeNs) {
    if (dropped > statedDropped) {
      add(new Gap(process, timeNs, dropped - statedDropped));
      statedDropped = dropped;
    }
  }

  void tick(long timeNs, List<OpenWork> open) {
    stateDrops(timeNs);
    add(
        new Tick(
            process, timeNs, received - statedReceived, blockedNs - statedBlockedNs, "", open));
    statedReceived = received;
    statedBlockedNs = blockedNs;
  }

  /** The events since the last call, or null if there are none. */
  @Nullable Batch take() {
    if (events.isEmpty()) {
      return null;
    }
    Batch batch = new Batch(process, events);
    events.clear();
    return batch;
  }
}
