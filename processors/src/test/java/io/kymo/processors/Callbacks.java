package io.kymo.processors;

import io.kymo.emitter.Emitter;
import io.kymo.emitter.Overflow;
import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Kind;
import io.kymo.events.ProcessInfo;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.Flux;

/** Callbacks at chosen times, as a stream. */
final class Callbacks {
  final AtomicLong clockNs = new AtomicLong();
  final Emitter emitter =
      new Emitter(
          new ProcessInfo("id", "host", 1, "job", null, null, 0),
          "test",
          Overflow.BLOCK,
          clockNs::get);

  Callbacks kernel(String name, long durationNs) {
    long id = emitter.beginKernel(Kind.FOR, name, Emitter.HOST);
    clockNs.addAndGet(durationNs);
    emitter.end(id);
    return this;
  }

  List<Event> events() {
    emitter.close();
    return emitter.batches().flatMapIterable(Batch::events).collectList().block();
  }

  /** One event a batch, from a source that is always ready. */
  Flux<Batch> batches() {
    return Flux.fromIterable(events()).map(Batch::of);
  }

  <E> List<E> through(Class<E> type, Processor... processors) {
    List<Event> events = events();
    Flux<Batch> one = Flux.just(Batch.of(events.get(0).process(), events));
    return Pipeline.of(processors)
        .process(one)
        .flatMapIterable(Batch::events)
        .ofType(type)
        .collectList()
        .block();
  }
}
