package io.kymo.emitter;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Gap;
import io.kymo.events.Notice;
import io.kymo.events.OpenWork;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Site;
import io.kymo.events.Tick;
import io.kymo.events.Unmatched;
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

  /** Of those received, the ones whose span waits for the device. No tick counts them yet. */
  long withheld;

  /** How often the stream has been interrupted. */
  int gaps;

  /** While set, the callback that would add an event counts as dropped instead. */
  boolean dropping;

  private final Batch.Builder events;
  private final Set<String> notices = new HashSet<>();
  private long statedReceived;
  private long statedDropped;
  private long statedBlockedNs;

  Ledger(ProcessInfo process) {
    this.process = process;
    events = new Batch.Builder(process);
  }

  void add(Event event) {
    if (dropping) {
      dropping = false;
      received--;
      dropped++;
      gaps++;
    } else {
      events.add(event);
    }
  }

  void addKernel(Site site, long timeNs, long durationNs) {
    events.addKernel(site, timeNs, durationNs);
  }

  int size() {
    return events.size();
  }

  void noticeOnce(long timeNs, String text) {
    if (notices.add(text)) {
      events.add(new Notice(process, timeNs, text));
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
            process,
            timeNs,
            received - withheld - statedReceived,
            blockedNs - statedBlockedNs,
            "",
            open));
    statedReceived = received - withheld;
    statedBlockedNs = blockedNs;
  }

  /** The events since the last call, or null if there are none. */
  @Nullable Batch take() {
    return events.size() == 0 ? null : events.build();
  }
}
