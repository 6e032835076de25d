package io.kymo.processors;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Result;
import io.kymo.events.ResultWindow;
import io.kymo.events.Tick;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;

/** The last step of every pipeline: adds {@link ResultWindow}s, from which summaries are made. */
final class ResultTally {
  private final Map<Key, Pending> pending = new LinkedHashMap<>();

  private record Key(ProcessInfo process, String processor) {}

  private static final class Pending {
    final Deque<Result> latest = new ArrayDeque<>();
    long count;
    long startNs = Long.MAX_VALUE;
    long endNs = Long.MIN_VALUE;
  }

  private ResultTally() {}

  static Flux<Batch> attach(Flux<Batch> input) {
    ResultTally tally = new ResultTally();
    return input
        .concatMapIterable(tally::add, 1)
        .concatWith(Flux.defer(() -> Flux.fromIterable(tally.close(new ArrayList<>()))));
  }

  private List<Batch> add(Batch batch) {
    boolean ticked = false;
    for (Event event : batch.nonKernels()) {
      if (event instanceof Result result) {
        add(result);
      }
      ticked |= event instanceof Tick;
    }
    return ticked ? close(new ArrayList<>(List.of(batch))) : List.of(batch);
  }

  private void add(Result result) {
    Pending window =
        pending.computeIfAbsent(new Key(result.process(), result.processor()), k -> new Pending());
    window.count++;
    window.startNs = Math.min(window.startNs, result.timeNs());
    window.endNs = Math.max(window.endNs, result.timeNs());
    window.latest.add(result);
    if (window.latest.size() > ResultWindow.KEPT_RESULTS) {
      window.latest.remove();
    }
  }

  private List<Batch> close(List<Batch> out) {
    for (Map.Entry<Key, Pending> entry : pending.entrySet()) {
      Pending window = entry.getValue();
      out.add(
          Batch.of(
              new ResultWindow(
                  entry.getKey().process,
                  window.startNs,
                  window.endNs,
                  entry.getKey().processor,
                  window.count,
                  window.latest.stream().map(Result::snapshot).toList())));
    }
    pending.clear();
    return out;
  }
}
