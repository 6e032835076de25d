package io.kymo.deployment;

import io.kymo.processors.Pipeline;
import io.kymo.processors.filtering.Filter;
import io.kymo.processors.memory.MemoryTracker;
import io.kymo.processors.timing.KernelTimer;
import io.kymo.sinks.Sink;
import java.util.List;
import java.util.Set;

/** The one pipeline that live runs and stored ones both go through. */
final class Wiring {
  private Wiring() {}

  static Pipeline processors(Options options) {
    Pipeline pipeline = Pipeline.of();
    if (options.filters()) {
      pipeline =
          pipeline.then(
              new Filter(
                  options.filterName,
                  options.filterExclude,
                  Set.copyOf(options.filterKinds),
                  options.filterRegion));
    }
    return pipeline.then(new KernelTimer()).then(new MemoryTracker());
  }

  static Pipeline withSinks(Pipeline processors, List<Sink> files, Sink console) {
    Pipeline pipeline = processors;
    for (Sink sink : files) {
      pipeline = pipeline.to(sink.name(), sink::consume);
    }
    return pipeline.to(console.name(), console::consume);
  }
}
