package io.kymo.processors.tuning;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.TuningAnswer;
import io.kymo.events.TuningDecision;
import io.kymo.events.TuningOutcome;
import io.kymo.events.TuningProblem;
import io.kymo.events.plugin.Delivery;
import io.kymo.processors.Processor;
import java.nio.file.Path;
import reactor.core.publisher.Flux;

/**
 * Answers each {@link TuningProblem} and {@link TuningOutcome} of a live job with {@link
 * TuningAnswer}s, and states its {@link TuningDecision}s. Pass the answers to the job.
 */
public final class Tuner implements Processor {
  private final Strategy strategy;
  private final Path folder;
  private final boolean searches;

  /**
   * A tuner that keeps its results under a folder.
   *
   * @param searches false to apply saved results, and keep the defaults of all else
   */
  public Tuner(Strategy strategy, Path folder, boolean searches) {
    this.strategy = strategy;
    this.folder = folder;
    this.searches = searches;
  }

  @Override
  public Delivery delivery() {
    return Delivery.DIRECT;
  }

  @Override
  public String name() {
    return "tuner";
  }

  @Override
  public Flux<Event> process(Flux<Batch> batches) {
    return Flux.defer(
        () -> batches.concatMapIterable(new Node(strategy, folder, searches)::add, 1));
  }
}
