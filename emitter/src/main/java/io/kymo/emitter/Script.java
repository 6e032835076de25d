package io.kymo.emitter;

import io.kymo.events.Batch;
import io.kymo.events.Kind;
import io.kymo.events.ProcessInfo;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import reactor.core.publisher.Flux;

/**
 * Callbacks at times of your choice, to test a processor or sink. It gives the events that a Kokkos
 * process would, ticks included, and takes no time itself.
 *
 * <pre>{@code
 * Script script = new Script().region("solve", s -> s.kernel("axpy", Duration.ofMillis(20)));
 * List<Result> results = Pipeline.of(new SlowKernels()).results(script.batches());
 * }</pre>
 */
public final class Script {
  private final AtomicLong clockNs = new AtomicLong();
  private final Emitter emitter;
  private final CompletableFuture<List<Batch>> batches;

  /** For a process with no rank. */
  public Script() {
    this(new ProcessInfo("script", "localhost", 1, "script", null, null, 0));
  }

  /** For this process. To test several, concatenate their scripts' {@link #batches}. */
  public Script(ProcessInfo process) {
    emitter = new Emitter(process, "script", Overflow.BLOCK, clockNs::get);
    batches = emitter.batches().collectList().toFuture();
  }

  /** A parallel for on the host. */
  public Script kernel(String name, Duration duration) {
    long id = emitter.beginKernel(Kind.FOR, name, Emitter.HOST);
    pause(duration);
    emitter.end(id);
    return this;
  }

  /** A region around what {@code body} does. */
  public Script region(String name, Consumer<Script> body) {
    emitter.pushRegion(name);
    body.accept(this);
    emitter.popRegion();
    return this;
  }

  /** Lets time pass. */
  public Script pause(Duration duration) {
    clockNs.addAndGet(duration.toNanos());
    return this;
  }

  /** Makes any other callbacks, at the present time. */
  public Script call(Consumer<Emitter> callbacks) {
    callbacks.accept(emitter);
    return this;
  }

  /** Ends the process, and gives its events to any number of subscribers. */
  public Flux<Batch> batches() {
    emitter.close();
    return Flux.fromIterable(batches.join());
  }
}
