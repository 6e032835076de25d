package io.kymo.processors;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Notice;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Result;
import io.kymo.events.TuningEvent;
import io.kymo.events.Window;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/**
 * The usual shape of a processor: some state for each process, which sees that process's events and
 * emits results when it likes.
 */
public interface PerProcess {

  /** Takes the process's next events. */
  void add(Batch batch, Consumer<Event> results);

  /** Called once, after the process's end, or the stream's if that comes first. */
  void finish(Consumer<Event> results);

  /** Runs one instance per process; {@code create} is given that process's first event. */
  static Flux<Event> run(Flux<Batch> batches, Function<Event, PerProcess> create) {
    return Flux.defer(
        () -> {
          Map<ProcessInfo, PerProcess> states = new LinkedHashMap<>();
          Flux<Event> rest =
              Flux.defer(
                  () -> {
                    List<Event> results = new ArrayList<>();
                    states.values().forEach(state -> state.finish(results::add));
                    return Flux.fromIterable(results);
                  });
          return batches
              .concatMapIterable(batch -> step(states, batch, create), 1)
              .concatWith(rest);
        });
  }

  private static List<Event> step(
      Map<ProcessInfo, PerProcess> states, Batch batch, Function<Event, PerProcess> create) {
    List<Event> results = new ArrayList<>();
    // Other processors' results may follow a process's end, and must not start it again.
    if (batch.size() > 0 && (states.containsKey(batch.process()) || !isDerived(batch))) {
      PerProcess state = states.computeIfAbsent(batch.process(), p -> create.apply(batch.first()));
      state.add(batch, results::add);
      List<Event> others = batch.nonKernels();
      if (!others.isEmpty() && others.get(others.size() - 1) instanceof ProcessEnded) {
        states.remove(batch.process());
        state.finish(results::add);
      }
    }
    return results;
  }

  private static boolean isDerived(Batch batch) {
    return batch.kernelCount() == 0
        && batch.nonKernels().stream()
            .allMatch(
                e ->
                    e instanceof Window
                        || e instanceof Result
                        || e instanceof Notice
                        || e instanceof TuningEvent);
  }
}
