package io.kymo.processors;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.ProcessInfo;
import io.kymo.events.plugin.Delivery;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Signal;
import reactor.core.publisher.SynchronousSink;
import reactor.core.scheduler.Schedulers;

/** Runs one subscriber on a thread of its own, for one run of a pipeline. */
final class Isolation {
  private static final long NEWS_PERIOD_NS = 1_000_000_000;

  private final String name;
  private final boolean spooled;
  private final Handover handover;
  private final Stopwatch stopwatch;
  private final Predicate<String> keepWaiting;
  private final ExecutorService executor;
  private final Queue<Batch> ready = new ArrayDeque<>();
  private volatile @Nullable Thread thread;

  /** When next to ask whether to keep waiting; 0 until the stream has ended. */
  private long newsNs;

  /** Whether results have been fetched since the last batch. */
  private boolean fetched;

  /**
   * Prepares it; {@link #attach} starts it.
   *
   * @param keepWaiting asked each second while the subscriber works on after the end of the stream
   */
  Isolation(String name, Delivery delivery, Stopwatch stopwatch, Predicate<String> keepWaiting) {
    this.name = name;
    this.stopwatch = stopwatch;
    this.keepWaiting = keepWaiting;
    spooled = delivery == Delivery.SPOOLED;
    String typesLost =
        name + " fell far behind, so it got some earlier processors' results as Result.Plain.";
    handover = new Handover(spooled, () -> stopwatch.noticeOnce(typesLost));
    executor = Executors.newSingleThreadExecutor(this::newThread);
    if (delivery == Delivery.INLINE) {
      stopwatch.adviseIfBlamed(name);
    }
  }

  /** A thread that hangs must not keep the program from ending. */
  static Thread daemon(Runnable task, String name) {
    Thread made = new Thread(task, "kymo-" + name);
    made.setDaemon(true);
    return made;
  }

  /** Reactor throws some errors, such as a missing class, instead of signalling them. */
  private Thread newThread(Runnable task) {
    Thread made = daemon(task, name);
    made.setUncaughtExceptionHandler((from, error) -> handover.end(error));
    thread = made;
    return made;
  }

  /**
   * The input, with the subscriber's results as they are ready.
   *
   * @param onFailure given the reason why it was detached, returns what to add to the stream
   */
  Flux<Batch> attach(
      Flux<Batch> input,
      Function<Flux<Batch>, Flux<Event>> subscriber,
      Function<String, List<Batch>> onFailure) {
    Flux<Batch> results = Flux.generate(sink -> next(sink, false, onFailure));
    Flux<Batch> rest = Flux.generate(sink -> next(sink, true, onFailure));
    return input
        .doOnSubscribe(subscription -> executor.execute(() -> start(subscriber)))
        .concatMap(
            batch -> {
              handover.offer(batch);
              fetched = false;
              return results.startWith(batch);
            },
            0)
        .doOnError(handover::endInput)
        .doOnComplete(() -> handover.endInput(null))
        .onErrorResume(error -> rest.thenMany(Flux.error(error)))
        .concatWith(rest)
        .doFinally(signal -> stop());
  }

  private void start(Function<Flux<Batch>, Flux<Event>> subscriber) {
    Flux.generate(this::deliver)
        // Given the service itself, Reactor would submit tasks, whose futures swallow errors.
        .subscribeOn(Schedulers.fromExecutor(task -> executor.execute(task)))
        .publish(shared -> subscriber.apply(fromTheStart(shared)), 1)
        .subscribe(handover::give, handover::end, () -> handover.end(null));
  }

  /** A subscription that would silently miss events fails instead. */
  private Flux<Batch> fromTheStart(Flux<Batch> shared) {
    AtomicBoolean begun = new AtomicBoolean();
    return Flux.defer(
        () ->
            begun.get()
                ? Flux.error(
                    new IllegalStateException(
                        "it subscribed again after the stream had begun. Branch with publish(...) at the start."))
                : shared.doOnNext(batch -> begun.set(true)).doOnRequest(handover::requested));
  }

  private void deliver(SynchronousSink<Batch> sink) {
    Signal<Batch> next = handover.take();
    try {
      if (next.isOnNext()) {
        sink.next(Stamped.originals(Objects.requireNonNull(next.get())));
      } else if (next.isOnError()) {
        sink.error(Objects.requireNonNull(next.getThrowable()));
      } else {
        sink.complete();
      }
      handover.delivered();
    } catch (LinkageError | StackOverflowError e) {
      handover.end(e); // the operators that it came through can signal nothing any more
    }
  }

  private void stop() {
    handover.end(null);
    executor.shutdownNow();
  }

  private void next(
      SynchronousSink<Batch> sink, boolean atEnd, Function<String, List<Batch>> onFailure) {
    try {
      while (ready.isEmpty()) {
        // Results may never end, and the source must go on.
        if (atEnd || !fetched || !(spooled || System.nanoTime() - stopwatch.deadlineNs() >= 0)) {
          fetch(atEnd);
        }
        Throwable failure = handover.takeFailure();
        if (failure != null) {
          ready.addAll(onFailure.apply(describe(failure)));
          executor.shutdownNow();
        }
        if (ready.isEmpty() && (!atEnd || handover.isOver())) {
          sink.complete();
          return;
        }
      }
      sink.next(ready.remove());
    } catch (InterruptedException e) {
      sink.error(e);
    }
  }

  private void fetch(boolean atEnd) throws InterruptedException {
    fetched = true;
    long startNs = System.nanoTime();
    if (atEnd && (newsNs == 0 || startNs - newsNs >= 0)) {
      if (newsNs != 0 && !keepWaiting.test(name)) {
        handover.end(new Handover.Abandoned("it was still behind when the collector had to stop"));
      }
      newsNs = startNs + NEWS_PERIOD_NS;
    }
    List<Event> events = handover.awaitResults(atEnd ? newsNs : stopwatch.deadlineNs());
    stopwatch.add(name, System.nanoTime() - startNs);
    for (int from = 0, to = 1; to <= events.size(); to++) {
      ProcessInfo process = events.get(from).process();
      if (to == events.size() || !events.get(to).process().equals(process)) {
        ready.add(Batch.of(process, events.subList(from, to)));
        from = to;
      }
    }
  }

  private String describe(Throwable failure) {
    Thread own = thread;
    return failure instanceof Handover.Abandoned && own != null
        ? failure.getMessage() + Failures.place(own.getStackTrace())
        : Failures.describe(failure) + Failures.place(failure.getStackTrace());
  }
}
