package io.kymo.processors.memory;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.MemoryWindow;
import io.kymo.events.Tick;
import io.kymo.events.plugin.Delivery;
import io.kymo.processors.PerProcess;
import io.kymo.processors.Processor;
import reactor.core.publisher.Flux;

/** Emits a {@link MemoryWindow} at each {@link Tick} of a process whose memory use has changed. */
public final class MemoryTracker implements Processor {
  @Override
  public Delivery delivery() {
    return Delivery.DIRECT;
  }

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public Flux<Event> process(Flux<Batch> batches) {
    return PerProcess.run(batches, ProcessMemory::new);
  }
}
