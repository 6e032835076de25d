package io.kymo.processors;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Tick;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Times each subscriber's hold on the stream, to say whom a blocked application waited for. */
final class Stopwatch {
  /** Blamed when no subscriber accounts for much of the wait: start-up, a stop, or sheer rate. */
  private static final String COLLECTOR = "the collector";

  private final Map<String, AtomicLong> heldNs = new ConcurrentHashMap<>();

  /** What {@link #heldNs} were at each process's previous tick. */
  private final Map<ProcessInfo, Map<String, Long>> atPreviousTick = new HashMap<>();

  /** A batch is held from its offer until the subscriber has asked for it and dealt with it. */
  Flux<Batch> time(String name, Flux<Batch> input) {
    AtomicLong total = heldNs.computeIfAbsent(name, key -> new AtomicLong());
    return input.concatMap(
        batch -> {
          long startNs = System.nanoTime();
          return Mono.just(batch)
              .flux()
              .hide()
              .doOnComplete(() -> total.addAndGet(System.nanoTime() - startNs));
        },
        0);
  }

  /** Fills in {@link Tick#blockedOn}, unless a recording has it already. */
  Batch assignBlame(Batch batch) {
    for (Event event : batch.nonKernels()) {
      if (event instanceof Tick || event instanceof ProcessEnded) {
        return batch.mapNonKernels(this::assignBlame);
      }
    }
    return batch;
  }

  private Event assignBlame(Event event) {
    if (event instanceof ProcessEnded) {
      atPreviousTick.remove(event.process());
    } else if (event instanceof Tick tick) {
      String culprit = culpritSincePreviousTick(tick);
      if (tick.blockedNs() > 0 && tick.blockedOn().isEmpty()) {
        return new Tick(
            tick.process(), tick.timeNs(), tick.received(), tick.blockedNs(), culprit, tick.open());
      }
    }
    return event;
  }

  private String culpritSincePreviousTick(Tick tick) {
    Map<String, Long> previous =
        atPreviousTick.computeIfAbsent(tick.process(), p -> new HashMap<>());
    String culprit = COLLECTOR;
    long longestNs = tick.blockedNs() / 2;
    for (Map.Entry<String, AtomicLong> held : heldNs.entrySet()) {
      long totalNs = held.getValue().get();
      long ns = totalNs - previous.getOrDefault(held.getKey(), 0L);
      previous.put(held.getKey(), totalNs);
      if (ns > longestNs) {
        longestNs = ns;
        culprit = held.getKey();
      }
    }
    return culprit;
  }
}
