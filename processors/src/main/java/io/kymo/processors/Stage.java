package io.kymo.processors;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Notice;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** One processor's place in one run of a pipeline. */
final class Stage {
  private final Processor processor;
  private final String name;
  private volatile @Nullable Batch latest;
  private volatile @Nullable Throwable selectFailure;

  private Stage(Processor processor) {
    this.processor = processor;
    this.name = processor.name();
  }

  static Flux<Batch> attach(Processor processor, Flux<Batch> input, Stopwatch stopwatch) {
    Stage stage = new Stage(processor);
    // hide() keeps Reactor from draining a ready source before the processor has subscribed.
    return input
        .map(stage::select)
        .hide()
        .publish(
            shared -> Flux.merge(1, shared, stage.results(stopwatch.time(stage.name, shared))), 1);
  }

  private Batch select(Batch batch) {
    latest = batch;
    if (selectFailure != null) {
      return batch;
    }
    try {
      return processor.select(batch);
    } catch (RuntimeException e) {
      selectFailure = e;
      List<Event> events = new ArrayList<>(batch.events());
      events.add(detachment(batch, e));
      return Batch.of(batch.process(), events);
    }
  }

  private Flux<Batch> results(Flux<Batch> input) {
    Flux<Batch> attached = input.takeWhile(batch -> selectFailure == null);
    return Flux.<Event>defer(() -> Flux.from(processor.process(attached)))
        .map(Batch::of)
        .onErrorResume(
            e -> {
              Batch last = latest;
              Flux<Batch> where = last != null ? Flux.just(last) : input.take(1);
              return where.map(batch -> Batch.of(detachment(batch, e)));
            });
  }

  private Notice detachment(Batch batch, Throwable error) {
    long timeNs = batch.size() == 0 ? 0 : batch.first().timeNs();
    return new Notice(
        batch.process(),
        timeNs,
        "Processor " + name + " failed and was detached: " + Pipeline.describe(error));
  }
}
