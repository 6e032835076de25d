package io.kymo.processors;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import reactor.core.publisher.Flux;

/**
 * Derives results from the stream, in ordinary Reactor code.
 *
 * <p>A processor sees every event of one job, with the results of the processors before it, and
 * holds the stream back for as long as it takes. One instance may serve many jobs, so keep a job's
 * state inside {@link #process}. Take time from the events, above all {@link Tick}, and a replay
 * will give the same results as the live run.
 */
public interface Processor {

  /** Names it in reports, and in its {@link Result}s. */
  String name();

  /**
   * Returns only what it adds: the pipeline passes the input on. If this fails, the processor is
   * detached and named in a {@link Notice}, and the rest of the pipeline carries on.
   */
  Flux<? extends Event> process(Flux<Batch> batches);

  /** The part of a batch that this processor and everything after it see; by default, all. */
  default Batch select(Batch batch) {
    return batch;
  }
}
