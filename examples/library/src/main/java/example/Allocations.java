package example;

import io.kymo.events.Allocation;
import io.kymo.events.Batch;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Result;
import io.kymo.processors.Processor;
import reactor.core.publisher.Flux;

/** Adds up all that a job allocates. */
public class Allocations implements Processor {
  record Total(ProcessInfo process, long timeNs, long count, long bytes) implements Result {}

  @Override
  public Flux<Total> process(Flux<Batch> batches) {
    return batches
        .flatMapIterable(batch -> batch.ofType(Allocation.class))
        .map(one -> new Total(one.process(), one.timeNs(), 1, one.bytes()))
        .reduce((a, b) -> new Total(b.process, b.timeNs, a.count + b.count, a.bytes + b.bytes))
        .flux();
  }
}
