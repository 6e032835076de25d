package io.kymo.processors.timing;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Tick;
import io.kymo.events.TimingWindow;
import io.kymo.events.plugin.Delivery;
import io.kymo.processors.PerProcess;
import io.kymo.processors.Processor;
import reactor.core.publisher.Flux;

/** Emits a {@link TimingWindow} per process at each {@link Tick}. */
public final class KernelTimer implements Processor {
  @Override
  public Delivery delivery() {
    return Delivery.DIRECT;
  }

  @Override
  public String name() {
    return "timer";
  }

  @Override
  public Flux<Event> process(Flux<Batch> batches) {
    return PerProcess.run(batches, ProcessTimer::new);
  }
}
