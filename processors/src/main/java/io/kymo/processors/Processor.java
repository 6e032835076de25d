package io.kymo.processors;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Notice;
import io.kymo.events.Result;
import io.kymo.events.Tick;
import io.kymo.events.plugin.Plugin;
import reactor.core.publisher.Flux;

/**
 * Derives results from the stream, in ordinary Reactor code.
 *
 * <p>A processor sees every event of one job, with the results of the processors before it. One
 * instance may serve many jobs, so keep a job's state inside {@link #process}. Take time from the
 * events, above all {@link Tick}, and a replay will give the same results as the live run.
 */
public interface Processor extends Plugin {

  /**
   * Returns only what it adds, usually {@link Result}s: the pipeline passes the input on. If this
   * fails or hangs, the processor is detached and named in a {@link Notice}, and the rest of the
   * pipeline carries on.
   */
  Flux<? extends Event> process(Flux<Batch> batches);

  /**
   * The part of a batch that this processor and everything after it see; by default, all. The
   * stream always waits for this, whatever the {@link #delivery}, and gives up after 5 s.
   */
  default Batch select(Batch batch) {
    return batch;
  }

  /** Whether {@link #select} may remove anything; by default, whether it is overridden. */
  default boolean selects() {
    try {
      return getClass().getMethod("select", Batch.class).getDeclaringClass() != Processor.class;
    } catch (NoSuchMethodException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
