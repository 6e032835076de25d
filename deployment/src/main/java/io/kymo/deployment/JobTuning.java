package io.kymo.deployment;

import io.kymo.emitter.Job;
import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.TuningAnswer;
import io.kymo.events.plugin.Delivery;
import io.kymo.processors.Processor;
import io.kymo.processors.tuning.Strategy;
import io.kymo.processors.tuning.Tuner;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Closes the tuning loop of a live job. */
final class JobTuning {
  private JobTuning() {}

  /** What {@code --tune} takes. */
  enum Mode {
    TIME,
    SAVED,
    OFF
  }

  /** They go first in the pipeline, since the application waits for them. */
  static List<Processor> processors(Job job, @Nullable Mode mode) {
    return List.of(
        new Tuner(Strategy.DEFAULT, Folders.state().resolve("tuning"), mode == Mode.TIME),
        new Feedback(job));
  }

  private record Feedback(Job job) implements Processor {
    @Override
    public String name() {
      return "tuning-feedback";
    }

    @Override
    public Delivery delivery() {
      return Delivery.DIRECT;
    }

    @Override
    public Flux<Event> process(Flux<Batch> batches) {
      return batches
          .doOnNext(batch -> batch.ofType(TuningAnswer.class).forEach(job::answer))
          .thenMany(Flux.empty());
    }
  }
}
