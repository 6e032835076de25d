package io.kymo.processors;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Notice;
import io.kymo.events.Result;
import io.kymo.events.plugin.Delivery;
import io.kymo.events.plugin.Plugin;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Processors in order, then outputs side by side. Immutable; each {@link #run} is independent.
 *
 * <pre>{@code
 * Pipeline.of(new KernelTimer(), mine).to(sink, sink::consume).run(source.batches()).block();
 * }</pre>
 */
public final class Pipeline {
  private final List<Processor> processors;
  private final List<Output> outputs;
  private final Predicate<String> keepWaiting;

  private record Output(
      String name, Delivery delivery, Function<Flux<Batch>, Mono<Void>> consumer) {}

  private Pipeline(
      List<Processor> processors, List<Output> outputs, Predicate<String> keepWaiting) {
    this.processors = List.copyOf(processors);
    this.outputs = List.copyOf(outputs);
    this.keepWaiting = keepWaiting;
  }

  /** These processors, and no output yet. */
  public static Pipeline of(Processor... processors) {
    return new Pipeline(List.of(processors), List.of(), name -> true);
  }

  /** With one more processor, after the others. */
  public Pipeline then(Processor processor) {
    List<Processor> more = new ArrayList<>(processors);
    more.add(processor);
    return new Pipeline(more, outputs, keepWaiting);
  }

  /**
   * With one more sink, as in {@code to(sink, sink::consume)}, which gets the stream as its {@link
   * Plugin#delivery} says. A direct one gets results as snapshots, without their types.
   */
  public Pipeline to(Plugin sink, Function<Flux<Batch>, Mono<Void>> consumer) {
    List<Output> more = new ArrayList<>(outputs);
    more.add(new Output(sink.name(), sink.delivery(), consumer));
    return new Pipeline(processors, more, keepWaiting);
  }

  /** With one more output, which runs on the pipeline's own thread. */
  public Pipeline to(String name, Function<Flux<Batch>, Mono<Void>> consumer) {
    List<Output> more = new ArrayList<>(outputs);
    more.add(
        new Output(
            name, Delivery.DIRECT, batches -> consumer.apply(batches.map(Stamped::originals))));
    return new Pipeline(processors, more, keepWaiting);
  }

  /**
   * With a say in how long a run lasts. Once the source has ended, {@code keepWaiting} is given,
   * each second, the name of the subscriber that is still working. False detaches that one.
   */
  public Pipeline whileCatchingUp(Predicate<String> keepWaiting) {
    return new Pipeline(processors, outputs, keepWaiting);
  }

  /** The source's events with the processors' results, for a caller that subscribes itself. */
  public Flux<Batch> process(Flux<Batch> source) {
    return cancellable(source, input -> process(input, new Stopwatch())).map(Stamped::originals);
  }

  /**
   * Runs the processors to the end, for a test, and returns their results.
   *
   * @throws IllegalStateException if one was detached
   */
  public List<Result> results(Flux<Batch> source) {
    List<Result> results = new ArrayList<>();
    for (Event event : process(source).flatMapIterable(Batch::nonKernels, 1).toIterable()) {
      if (event instanceof Result result) {
        results.add(result);
      } else if (event instanceof Notice notice && isDetachment(notice)) {
        throw new IllegalStateException(notice.text());
      }
    }
    return results;
  }

  /**
   * Feeds the source through the processors to the outputs. An output that fails does not disturb
   * the others.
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
    List<Flux<String>> failures = new ArrayList<>();
    for (Output output : outputs) {
      failures.add(feed(output, shared, stopwatch).map(why -> output.name + " failed: " + why));
    }
    // Keeps the source flowing if every output fails, and carries its error if it fails itself.
    failures.add(shared.thenMany(Flux.empty()));
    return Flux.fromIterable(failures).flatMapDelayError(failure -> failure, failures.size(), 1);
  }

  /** Gives the reason if the output fails. */
  private Flux<String> feed(Output output, Flux<Batch> shared, Stopwatch stopwatch) {
    Function<Flux<Batch>, Flux<Event>> consumer =
        batches -> Mono.defer(() -> output.consumer.apply(batches)).thenMany(Flux.empty());
    List<String> reasons = new ArrayList<>();
    Function<String, List<Batch>> note =
        reason -> {
          reasons.add(reason);
          return List.of();
        };
    Flux<?> work =
        output.delivery == Delivery.DIRECT
            ? consumer.apply(stopwatch.time(output.name, shared))
            : new Isolation(output.name, output.delivery, stopwatch, keepWaiting)
                .attach(shared, consumer, note);
    return work.thenMany(Flux.defer(() -> Flux.fromIterable(reasons)))
        .onErrorResume(e -> Mono.just(Failures.describe(e)));
  }

  private Flux<Batch> process(Flux<Batch> source, Stopwatch stopwatch) {
    Set<String> names = new HashSet<>();
    processors.forEach(processor -> names.add(processor.name()));
    Flux<Batch> stream =
        source.map(batch -> stopwatch.assignBlame(withoutEarlierRuns(batch, names)));
    for (Processor processor : processors) {
      stream = Stage.attach(processor, stream, stopwatch, keepWaiting);
    }
    return ResultTally.attach(stream);
  }

  /** A stored run holds what its processors said. Those that run again would say it twice. */
  private Batch withoutEarlierRuns(Batch batch, Set<String> names) {
    Predicate<Event> isRemade =
        event ->
            (event instanceof Result result && names.contains(result.processor()))
                || (event instanceof Notice notice && isDetachment(notice));
    for (Event event : batch.nonKernels()) {
      if (isRemade.test(event)) {
        return batch.filter(isRemade.negate());
      }
    }
    return batch;
  }

  private boolean isDetachment(Notice notice) {
    return processors.stream()
        .anyMatch(p -> notice.text().startsWith(Stage.detachmentOf(p.name())));
  }
}
