package io.kymo.processors;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Notice;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Tick;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Times each subscriber's hold on the stream, to say whom a blocked application waited for. */
final class Stopwatch {
  /** Blamed when no subscriber accounts for much of the wait: start-up, a stop, or sheer rate. */
  private static final String COLLECTOR = "the collector";

  /**
   * How long all isolated subscribers together may hold one batch. The source must be back well
   * before the application takes the collector for stuck.
   */
  private static final long HOLD_LIMIT_NS = 2_000_000_000;

  private static final long WORTH_ADVICE_NS = 50_000_000;

  /** The subscribers that could be spooled, until that has been said. */
  private final Set<String> unadvised = ConcurrentHashMap.newKeySet();

  private final Set<String> noticed = ConcurrentHashMap.newKeySet();
  private final Queue<String> untold = new ConcurrentLinkedQueue<>();
  private volatile long enteredNs = System.nanoTime();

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

  void add(String name, long ns) {
    heldNs.computeIfAbsent(name, key -> new AtomicLong()).addAndGet(ns);
  }

  /** For the report, at the next tick. */
  void noticeOnce(String text) {
    if (noticed.add(text)) {
      untold.add(text);
    }
  }

  void adviseIfBlamed(String name) {
    unadvised.add(name);
  }

  /** When the batch that entered last must have passed every isolated subscriber. */
  long deadlineNs() {
    return enteredNs + HOLD_LIMIT_NS;
  }

  /** Takes each batch of the source, and fills in {@link Tick#blockedOn} unless it is recorded. */
  Batch assignBlame(Batch batch) {
    enteredNs = System.nanoTime();
    for (Event event : batch.nonKernels()) {
      if (event instanceof Tick || event instanceof ProcessEnded) {
        List<Notice> advice = new ArrayList<>();
        Batch blamed = batch.mapNonKernels(each -> assignBlame(each, advice));
        return advice.isEmpty() ? blamed : withAdvice(blamed, advice);
      }
    }
    return batch;
  }

  /** Before the first tick, since nothing may follow a process's end in its batch. */
  private static Batch withAdvice(Batch batch, List<Notice> advice) {
    List<Event> events = new ArrayList<>(batch.events());
    events.addAll(events.indexOf(batch.ofType(Tick.class).get(0)), advice);
    return Batch.of(batch.process(), events);
  }

  private Event assignBlame(Event event, List<Notice> advice) {
    if (event instanceof ProcessEnded) {
      atPreviousTick.remove(event.process());
    } else if (event instanceof Tick tick) {
      for (String text; (text = untold.poll()) != null; ) {
        advice.add(new Notice(tick.process(), tick.timeNs(), text));
      }
      String culprit = culpritSincePreviousTick(tick);
      if (tick.blockedNs() > 0 && tick.blockedOn().isEmpty()) {
        if (tick.blockedNs() >= WORTH_ADVICE_NS && unadvised.remove(culprit)) {
          advice.add(
              new Notice(
                  tick.process(),
                  tick.timeNs(),
                  culprit
                      + " held the application up. To let it work from a spool on disk instead, add"
                      + " (delivery=spooled) after its name or file, or return Delivery.SPOOLED from its delivery()."));
        }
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
