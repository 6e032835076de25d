package io.kymo.deployment;

import io.kymo.emitter.Job;
import io.kymo.events.Batch;
import io.kymo.processors.power.meters.Metering;
import io.kymo.processors.power.meters.Meters;
import io.kymo.processors.power.meters.Sampler;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** One job's hold on the node's meters. It starts before the first process, to miss none of it. */
final class JobMeters {
  private final Job job;
  private final Function<Meters.Search, Sampler> samplers;
  private final PowerOptions ofCollector;
  private volatile Sampler.@Nullable Tap tap;

  JobMeters(Job job, Function<Meters.Search, Sampler> samplers, PowerOptions ofCollector) {
    this.job = job;
    this.samplers = samplers;
    this.ofCollector = ofCollector;
    listen(ofCollector);
  }

  private void listen(PowerOptions options) {
    if (options.isOn() && !job.isAbandoned()) {
      tap = samplers.apply(options.search()).listen();
    }
  }

  /** The batches with samples, under the options that the job's first process has settled. */
  Flux<Batch> attach(Flux<Batch> batches, PowerOptions options) {
    if (options.isOn() != ofCollector.isOn() || !options.search().equals(ofCollector.search())) {
      close();
      listen(options);
    }
    Sampler.Tap listening = tap;
    return listening == null
        ? batches
        : Metering.attach(batches, listening, job::monotonicToEventNs).doOnTerminate(this::close);
  }

  void close() {
    Sampler.Tap listening = tap;
    tap = null;
    if (listening != null) {
      listening.close();
    }
  }
}
