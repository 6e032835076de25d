package io.kymo.sinks.files;

import io.kymo.events.Batch;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.core.JacksonException;

/** Turns the stream into the bytes of one file, as it comes. */
interface Encoder {
  /** Must pass everything up to a {@link Tick} on to the file, as its writer may be killed. */
  void add(Batch batch) throws IOException;

  void finish() throws IOException;

  static Mono<Void> write(
      Flux<Batch> batches, OutputFile file, Function<OutputStream, Encoder> create) {
    return Mono.using(
            file::open,
            draft -> {
              Encoder encoder = create.apply(draft.stream);
              return batches
                  .handle(
                      (batch, sink) -> {
                        try {
                          encoder.add(batch);
                        } catch (IOException e) {
                          sink.error(e);
                        }
                      })
                  .then(
                      Mono.fromCallable(
                          () -> {
                            encoder.finish();
                            draft.commit();
                            return draft;
                          }));
            })
        .onErrorMap(IOException.class, file::failure)
        .onErrorMap(JacksonException.class, file::failure)
        .then();
  }
}
