package io.kymo.processors;

import io.kymo.events.Batch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Processors in order, then outputs side by side. Immutable; each {@link #run} is independent. */
public final class Pipeline {
  private final List<Processor> processors;
  private final List<Output> outputs;

  private record Output(String name, Function<Flux<Batch>, Mono<Void>> consumer) {}

  private Pipeline(List<Processor> processors, List<Output> outputs) {
    this.processors = List.copyOf(processors);
    this.outputs = List.copyOf(outputs);
  }

  public static Pipeline of(Processor... processors) {
    return new Pipeline(List.of(processors), List.of());
  }

  /** With one more processor, after the others. */
  public Pipeline then(Processor processor) {
    List<Processor> more = new ArrayList<>(processors);
    more.add(processor);
    return new Pipeline(more, outputs);
  }

  /** With one more output, such as {@code sink::consume}. */
  public Pipeline to(String name, Function<Flux<Batch>, Mono<Void>> consumer) {
    List<Output> more = new ArrayList<>(outputs);
    more.add(new Output(name, consumer));
    return new Pipeline(processors, more);
  }

  /** The source's events with the processors' results, for a caller that subscribes itself. */
  public Flux<Batch> process(Flux<Batch> source) {
    return cancellable(source, input -> process(input, new Stopwatch()));
  }

  /**
   * Feeds the source through the processors to the outputs, at the pace of the slowest. An output
   * that fails does not disturb the others.
   *
   * @return a message for each output that failed, once all have ended; an error if the source did
   */
  public Mono<List<String>> run(Flux<Batch> source) {
    return cancellable(
            source,
            input -> {
              Stopwatch stopwatch = new Stopwatch();
              return process(input, stopwatch).publish(shared -> feedOutputs(shared, stopwatch), 1);
            })
        .collectList();
  }

  /**
   * Cancelling reaches the subscribers one by one, and those left would meanwhile drain a source
   * that is always ready. So the source falls silent first.
   */
  private static <T> Flux<T> cancellable(Flux<Batch> source, Function<Flux<Batch>, Flux<T>> use) {
    return Flux.defer(
        () -> {
          AtomicBoolean cancelled = new AtomicBoolean();
          Flux<Batch> silence = Flux.defer(() -> cancelled.get() ? Flux.never() : Flux.empty());
          return use.apply(source.takeWhile(batch -> !cancelled.get()).concatWith(silence))
              .doOnCancel(() -> cancelled.set(true));
        });
  }

  private Flux<String> feedOutputs(Flux<Batch> shared, Stopwatch stopwatch) {
    List<Mono<String>> failures = new ArrayList<>();
    for (Output output : outputs) {
      failures.add(
          Mono.defer(() -> output.consumer.apply(stopwatch.time(output.name, shared)))
              .then(Mono.<String>empty())
              .onErrorResume(e -> Mono.just(output.name + " failed: " + describe(e))));
    }
    // Keeps the source flowing if every output fails, and carries its error if it fails itself.
    failures.add(shared.then(Mono.<String>empty()));
    return Flux.fromIterable(failures).flatMapDelayError(failure -> failure, failures.size(), 1);
  }

  private Flux<Batch> process(Flux<Batch> source, Stopwatch stopwatch) {
    Flux<Batch> stream = source.map(stopwatch::assignBlame);
    for (Processor processor : processors) {
      stream = Stage.attach(processor, stream, stopwatch);
    }
    return stream;
  }

  static String describe(Throwable error) {
    Throwable cause =
        error instanceof UncheckedIOException
            ? Objects.requireNonNullElse(error.getCause(), error)
            : error;
    boolean explained = cause instanceof IOException && cause.getMessage() != null;
    return explained ? String.valueOf(cause.getMessage()) : String.valueOf(cause);
  }
}
