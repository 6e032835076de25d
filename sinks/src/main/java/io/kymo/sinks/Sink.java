package io.kymo.sinks;

import io.kymo.events.Batch;
import io.kymo.events.plugin.Plugin;
import io.kymo.events.summary.Summarizer;
import io.kymo.events.summary.Summary;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Where a job's events and results end up.
 *
 * <p>A sink gets every batch, with the processors' results. Unless its {@link #delivery} is
 * spooled, its demand sets the pace: while it is slow, the ring fills and the application waits or
 * drops, and the report names the sink. It may block its thread.
 */
public interface Sink extends Plugin {

  /**
   * Subscribes once, and completes when all that it was given is safely out. If it fails, the other
   * sinks carry on. If the stream fails, it should leave no output that looks complete.
   */
  Mono<Void> consume(Flux<Batch> batches);

  /** The totals of the whole stream, for a sink that needs nothing else. */
  static Mono<Summary> summarize(Flux<Batch> batches) {
    return batches.collect(Summarizer::new, Summarizer::add).map(Summarizer::snapshot);
  }
}
