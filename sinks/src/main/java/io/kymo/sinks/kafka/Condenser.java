package io.kymo.sinks.kafka;

import io.kymo.events.Batch;
import io.kymo.events.Counts;
import io.kymo.events.Event;
import io.kymo.events.Gap;
import io.kymo.events.Notice;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Tick;
import io.kymo.events.Window;
import io.kymo.events.summary.ProcessSummary;
import io.kymo.events.summary.Summarizer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds, in bounded memory, what a full spool cannot take. Windows and ticks are merged, which
 * loses no total. Raw events are shed, and counted in a {@link Gap} before the next tick.
 */
final class Condenser {
  private static final int TEXT_LIMIT = 4096;
  private static final String NOTICE =
      "Kafka's spool was full, so some events were shed. They count as dropped here; the summaries have them.";

  private final Map<ProcessInfo, Held> held = new LinkedHashMap<>();
  private final Losses losses = new Losses();
  private long shedEvents;

  private static final class Held {
    final List<Event> texts = new ArrayList<>();
    final Summarizer windows = new Summarizer();
    @Nullable Tick tick;
    @Nullable ProcessEnded end;
    long dropped;
    boolean shed;
    long latestNs;
  }

  long shedEvents() {
    return shedEvents;
  }

  void hold(Batch batch) {
    Held state = held.computeIfAbsent(batch.process(), process -> new Held());
    long shedBefore = shedEvents;
    shedEvents += batch.kernelCount();
    long callbacks = 2L * batch.kernelCount();
    for (Event event : batch.nonKernels()) {
      if (event instanceof Window) {
        state.windows.add(Batch.of(event));
      } else if (event instanceof Tick tick) {
        state.tick = state.tick == null ? tick : merge(state.tick, tick);
      } else if (event instanceof Gap gap) {
        state.dropped += gap.dropped();
      } else if (event instanceof ProcessEnded end) {
        state.end = end;
      } else if (!Topic.describesProcess(event)) {
        shedEvents++;
        callbacks += Losses.callbacksOf(event);
      } else if (state.texts.size() < TEXT_LIMIT) {
        state.texts.add(event);
      }
    }
    state.shed |= shedEvents > shedBefore;
    state.latestNs = batch.first().timeNs();
    losses.add(batch.process(), callbacks);
  }

  private static Tick merge(Tick earlier, Tick later) {
    return new Tick(
        later.process(),
        later.timeNs(),
        earlier.received() + later.received(),
        earlier.blockedNs() + later.blockedNs(),
        later.blockedOn().isEmpty() ? earlier.blockedOn() : later.blockedOn(),
        later.open());
  }

  /** Hands on all that is held. */
  void release(Consumer<Batch> out) {
    held.forEach((process, state) -> out.accept(settle(toBatch(process, state))));
    held.clear();
  }

  private static Batch toBatch(ProcessInfo process, Held state) {
    List<Event> events = new ArrayList<>(state.texts);
    if (state.shed) {
      events.add(new Notice(process, state.latestNs, NOTICE));
    }
    if (state.dropped > 0) {
      events.add(new Gap(process, state.latestNs, state.dropped));
    }
    if (state.tick != null) {
      events.add(state.tick);
    }
    for (ProcessSummary merged : state.windows.processes()) {
      if (merged.wallNs() > 0
          || !merged.timing().rows().isEmpty()
          || !merged.timing().counts().equals(Counts.NONE)) {
        events.add(merged.timing());
      }
      events.add(merged.memory());
      events.addAll(merged.results());
      events.addAll(merged.energy());
    }
    if (state.end != null) {
      events.add(state.end);
    }
    return Batch.of(process, events);
  }

  /**
   * The batch, with what was shed before it stated at its ticks. Every batch must come this way.
   */
  Batch settle(Batch batch) {
    if (losses.isSettled(batch.process())
        || batch.nonKernels().stream().noneMatch(Tick.class::isInstance)) {
      return batch;
    }
    Batch.Builder settled = new Batch.Builder(batch.process());
    batch.forEach(
        event -> {
          if (event instanceof Tick tick) {
            Tick rest = losses.settle(tick);
            if (rest.received() < tick.received()) {
              settled.add(
                  new Gap(tick.process(), tick.timeNs(), tick.received() - rest.received()));
            }
            settled.add(rest);
          } else {
            settled.add(event);
          }
        });
    return settled.build();
  }
}
