package io.kymo.processors;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Notice;
import io.kymo.events.plugin.Delivery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** One processor's place in one run of a pipeline. */
final class Stage {
  /** Under the time for which an application waits for a silent collector. */
  private static final Duration SELECT_LIMIT = Duration.ofSeconds(5);

  private final Processor processor;
  private final String name;
  private volatile @Nullable Batch latest;
  private volatile @Nullable String earlyFailure;
  private volatile boolean detached;

  private Stage(Processor processor) {
    this.processor = processor;
    this.name = processor.name();
  }

  static Flux<Batch> attach(
      Processor processor, Flux<Batch> input, Stopwatch stopwatch, Predicate<String> keepWaiting) {
    Stage stage = new Stage(processor);
    Delivery delivery = processor.delivery();
    if (delivery == Delivery.DIRECT) {
      // hide() keeps Reactor from draining a ready source before the processor has subscribed.
      return input
          .map(batch -> stage.select(batch, processor::select))
          .hide()
          .publish(
              shared -> Flux.merge(1, shared, stage.direct(stopwatch.time(stage.name, shared))), 1);
    }
    Flux<Batch> selected =
        processor.selects()
            ? stage.selectOffThread(input, stopwatch)
            : input.map(batch -> stage.select(batch, all -> all));
    return new Isolation(stage.name, delivery, stopwatch, keepWaiting)
        .attach(selected, stage::results, stage::detach);
  }

  private Flux<Batch> selectOffThread(Flux<Batch> input, Stopwatch stopwatch) {
    return Flux.using(
        () -> Executors.newSingleThreadExecutor(task -> Isolation.daemon(task, name)),
        thread -> input.map(batch -> select(batch, all -> selectOn(thread, all, stopwatch))),
        ExecutorService::shutdownNow);
  }

  private Batch selectOn(ExecutorService thread, Batch batch, Stopwatch stopwatch) {
    long startNs = System.nanoTime();
    try {
      return thread
          .submit(() -> processor.select(batch))
          .get(SELECT_LIMIT.toSeconds(), TimeUnit.SECONDS);
    } catch (TimeoutException | InterruptedException e) {
      throw new Handover.Abandoned("select hung for " + SELECT_LIMIT.toSeconds() + " s");
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new Handover.Abandoned(
          Failures.describe(cause) + Failures.place(cause.getStackTrace()));
    } finally {
      stopwatch.add(name, System.nanoTime() - startNs);
    }
  }

  private Batch select(Batch batch, UnaryOperator<Batch> selection) {
    latest = batch;
    String failure = earlyFailure;
    earlyFailure = null;
    try {
      if (failure == null) {
        return detached
            ? batch
            : Objects.requireNonNull(selection.apply(batch), "select gave null");
      }
    } catch (RuntimeException e) {
      failure = Failures.describe(e);
    }
    List<Event> events = new ArrayList<>(batch.events());
    detach(failure).forEach(notice -> events.addAll(notice.events()));
    return Batch.of(batch.process(), events);
  }

  private Flux<Event> results(Flux<Batch> input) {
    Flux<Batch> attached = input.takeWhile(batch -> !detached);
    return Flux.<Event>defer(() -> Flux.from(processor.process(attached)))
        .map(event -> Stamped.stamp(event, name));
  }

  private Flux<Batch> direct(Flux<Batch> input) {
    return results(input.map(Stamped::originals))
        .map(Batch::of)
        .onErrorResume(e -> Flux.fromIterable(detach(Failures.describe(e))));
  }

  /** A notice is about a process, so a failure before the first batch is told with that batch. */
  private List<Batch> detach(String reason) {
    Batch batch = latest;
    detached = true;
    if (batch == null) {
      earlyFailure = reason;
      return List.of();
    }
    long timeNs = batch.size() == 0 ? 0 : batch.first().timeNs();
    return List.of(Batch.of(new Notice(batch.process(), timeNs, detachmentOf(name) + reason)));
  }

  /** How the notice of a processor's detachment begins. */
  static String detachmentOf(String name) {
    return "Processor " + name + " failed and was detached: ";
  }
}
