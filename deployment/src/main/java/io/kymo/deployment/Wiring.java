package io.kymo.deployment;

import io.kymo.events.Batch;
import io.kymo.events.plugin.Delivery;
import io.kymo.events.plugin.Plugin;
import io.kymo.processors.Pipeline;
import io.kymo.processors.Processor;
import io.kymo.processors.filtering.Filter;
import io.kymo.processors.memory.MemoryTracker;
import io.kymo.processors.power.PowerEstimator;
import io.kymo.processors.timing.KernelTimer;
import io.kymo.sinks.Sink;
import io.kymo.sinks.kafka.KafkaSink;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The one pipeline that live runs and stored ones both go through. */
final class Wiring {
  private Wiring() {}

  /** The processors that always run. */
  static final Set<String> BUILT_IN =
      Set.of("timer", "memory", "power-estimator", "tuner", "tuning-feedback");

  /** A user's processor follows the built-in ones, unless it selects what they are to see. */
  static Pipeline processors(Options options) {
    return processors(options, List.of());
  }

  /** Likewise, behind some that only a live job has. */
  static Pipeline processors(Options options, List<Processor> first) {
    List<Processor> processors = new ArrayList<>(first);
    if (options.filters()) {
      processors.add(
          new Filter(
              options.filterName,
              options.filterExclude,
              Set.copyOf(options.filterKinds),
              options.filterRegion));
    }
    List<Processor> own = options.plugins.load().processors();
    own.stream().filter(Processor::selects).forEach(processors::add);
    processors.add(new KernelTimer());
    processors.add(new MemoryTracker());
    processors.add(new PowerEstimator());
    own.stream().filter(processor -> !processor.selects()).forEach(processors::add);
    return Pipeline.of(processors.toArray(Processor[]::new));
  }

  /** The user's sinks come last, so that the others are complete while they catch up. */
  static Pipeline withSinks(Pipeline processors, List<Sink> files, Sink console, Options options) {
    List<Sink> sinks = new ArrayList<>(files);
    sinks.add(console);
    sinks.addAll(options.plugins.load().sinks());
    Pipeline pipeline = processors;
    for (Sink sink : sinks) {
      pipeline = pipeline.to(sink, sink::consume);
    }
    return pipeline;
  }

  /** Kafka's outbox, as one of the built-in sinks. */
  static Pipeline withOutbox(Pipeline processors, Function<Flux<Batch>, Mono<Void>> take) {
    Plugin outbox =
        new Plugin() {
          @Override
          public String name() {
            return KafkaSink.NAME;
          }

          @Override
          public Delivery delivery() {
            return Delivery.DIRECT;
          }
        };
    return processors.to(outbox, take);
  }
}
