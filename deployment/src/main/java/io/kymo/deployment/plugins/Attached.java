package io.kymo.deployment.plugins;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Metadata;
import io.kymo.events.Notice;
import io.kymo.events.Result;
import io.kymo.events.Span;
import io.kymo.events.plugin.Delivery;
import io.kymo.processors.Processor;
import java.util.List;
import reactor.core.publisher.Flux;

/** A user's processor, with the delivery that was chosen, and kept from falsifying the totals. */
record Attached(Processor processor, String name, Delivery delivery) implements Processor {

  @Override
  public Flux<Event> process(Flux<Batch> batches) {
    return processor.process(batches).map(Attached::checked);
  }

  private static Event checked(Event event) {
    if (event instanceof Result || event instanceof Notice || event instanceof Metadata) {
      return event;
    }
    throw new IllegalArgumentException(
        "it returned a %s, which would be counted twice. Return a Result or a Notice."
            .formatted(event.getClass().getSimpleName()));
  }

  @Override
  public boolean selects() {
    return processor.selects();
  }

  @Override
  public Batch select(Batch batch) {
    Batch selected = processor.select(batch);
    if (!framework(selected).equals(framework(batch))) {
      throw new IllegalArgumentException("select may remove only kernels and other spans");
    }
    return selected;
  }

  private static List<Event> framework(Batch batch) {
    return batch.nonKernels().stream()
        .filter(e -> !(e instanceof Span || e instanceof Result))
        .toList();
  }
}
