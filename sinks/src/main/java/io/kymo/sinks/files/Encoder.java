package io.kymo.sinks.files;

import io.kymo.events.Batch;
import io.kymo.events.Tick;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Turns the stream into the bytes of one file, as it comes. It may throw {@link
 * UncheckedIOException}.
 */
interface Encoder {
  /** Must pass everything up to a {@link Tick} on to the file, as its writer may be killed. */
  void add(Batch batch);

  void finish();

  static Mono<Void> write(
      Flux<Batch> batches, OutputFile file, Function<OutputStream, Encoder> create) {
    return Mono.using(
            file::open,
            draft -> {
              Encoder encoder = create.apply(draft.stream);
              return batches
                  .doOnNext(encoder::add)
                  .then(
                      Mono.fromCallable(
                          () -> {
                            encoder.finish();
                            draft.commit();
                            return draft;
                          }));
            })
        .onErrorMap(UncheckedIOException.class, file::failure)
        .onErrorMap(IOException.class, file::failure)
        .then();
  }
}
