package io.kymo.sinks.files;

import io.kymo.events.Batch;
import io.kymo.events.codec.JsonEventWriter;
import io.kymo.events.plugin.Delivery;
import io.kymo.sinks.Sink;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Writes every event and result as JSON Lines. */
public final class EventsSink implements Sink {
  private final OutputFile file;

  public EventsSink(OutputFile file) {
    this.file = file;
  }

  @Override
  public Delivery delivery() {
    return Delivery.DIRECT;
  }

  @Override
  public String name() {
    return "the events file";
  }

  @Override
  public Mono<Void> consume(Flux<Batch> batches) {
    return Encoder.write(batches, file, out -> new Lines(new JsonEventWriter(out)));
  }

  private record Lines(JsonEventWriter writer) implements Encoder {
    @Override
    public void add(Batch batch) {
      batch.forEach(writer::write);
      writer.flush();
    }

    @Override
    public void finish() {
      writer.flush();
    }
  }
}
