package io.kymo.processors.power;

import io.kymo.events.Batch;
import io.kymo.events.EnergyWindow;
import io.kymo.events.Event;
import io.kymo.events.Metadata;
import io.kymo.events.PowerSample;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Tick;
import io.kymo.events.plugin.Delivery;
import io.kymo.processors.Processor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;

/**
 * Makes {@link EnergyWindow}s from {@link PowerSample}s and the work of the processes that they
 * name. The result does not depend on how those processes' events are interleaved.
 */
public final class PowerEstimator implements Processor {
  @Override
  public Delivery delivery() {
    return Delivery.DIRECT;
  }

  @Override
  public String name() {
    return "power-estimator";
  }

  @Override
  public Flux<Event> process(Flux<Batch> batches) {
    return Flux.defer(
        () -> {
          Runs runs = new Runs();
          return batches
              .concatMapIterable(runs::add, 1)
              .concatWith(Flux.defer(() -> Flux.fromIterable(runs.finish())));
        });
  }

  private static final class Runs {
    final Map<String, MeteredRun> runs = new LinkedHashMap<>();
    final Map<ProcessInfo, Track> tracks = new HashMap<>();

    List<Event> add(Batch batch) {
      Track track = tracks.get(batch.process());
      List<Event> others = batch.nonKernels();
      boolean news = false;
      int done = 0;
      for (int i = 0; i < others.size(); i++) {
        Event event = others.get(i);
        if (track != null) {
          track.addKernels(batch, done, batch.kernelsBefore(i));
          track.add(event);
        }
        done = batch.kernelsBefore(i);
        if (event instanceof Metadata fact && fact.key().equals(Metadata.METERS_KEY)) {
          track = new Track(fact);
          tracks.put(fact.process(), track);
          run(fact.value()).join(track);
        } else if (event instanceof PowerSample sample) {
          run(sample.run()).add(sample);
        } else if (event instanceof ProcessEnded) {
          tracks.remove(event.process());
        }
        news |=
            event instanceof Tick || event instanceof PowerSample || event instanceof ProcessEnded;
      }
      if (track != null) {
        track.addKernels(batch, done, batch.kernelCount());
      }
      if (!news) {
        return List.of();
      }
      List<Event> results = new ArrayList<>();
      runs.values().removeIf(run -> run.advance(results::add));
      return results;
    }

    MeteredRun run(String name) {
      return runs.computeIfAbsent(name, MeteredRun::new);
    }

    List<Event> finish() {
      List<Event> results = new ArrayList<>();
      runs.values().forEach(run -> run.finish(results::add));
      return results;
    }
  }
}
