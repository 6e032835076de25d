package io.kymo.processors.power.meters;

import io.kymo.events.Meter;
import io.kymo.events.PowerSample;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;

/** A thread that reads some meters at one pace. Waking it costs more than reading them. */
final class Poller {
  /** Meters that are slow to read are read less often, so that they take at most 1% of a core. */
  private static final int REST_PER_READING = 100;

  private static final long LONGEST_PERIOD_NS = 1_000_000_000;

  private final List<Channel> channels;
  private final long periodNs;
  private final BiConsumer<Channel, List<PowerSample.Step>> out;
  private final Queue<CompletableFuture<Void>> requests = new ConcurrentLinkedQueue<>();
  private final Thread thread = Sampler.daemon(this::run);
  private volatile boolean stopped;

  private Poller(List<Channel> channels, BiConsumer<Channel, List<PowerSample.Step>> out) {
    this.channels = channels;
    this.out = out;
    periodNs = channels.get(0).found.gauge().periodNs();
  }

  /**
   * GPUs and whole nodes have drivers that may hang, so they are kept apart from the rest. A meter
   * that failed at first is not tried again, since another has taken its place.
   */
  static List<Poller> start(List<Channel> all, BiConsumer<Channel, List<PowerSample.Step>> out) {
    Map<List<Object>, List<Channel>> groups = new HashMap<>();
    for (Channel channel : all) {
      Found found = channel.found;
      if (found.works()) {
        List<Object> key =
            List.of(found.gauge().periodNs(), found.is(Meter.Part.GPU), found.is(Meter.Part.NODE));
        groups.computeIfAbsent(key, unknown -> new ArrayList<>()).add(channel);
      }
    }
    List<Poller> pollers = groups.values().stream().map(group -> new Poller(group, out)).toList();
    pollers.forEach(poller -> poller.thread.start());
    return pollers;
  }

  void stop() {
    stopped = true;
    LockSupport.unpark(thread);
  }

  CompletableFuture<Void> readNow() {
    CompletableFuture<Void> done = new CompletableFuture<>();
    requests.add(done);
    LockSupport.unpark(thread);
    return done;
  }

  private void run() {
    long previousCostNs = 0;
    while (!stopped) {
      CompletableFuture<Void> request = requests.poll();
      long startNs = System.nanoTime();
      for (Channel channel : channels) {
        out.accept(channel, channel.read(request != null));
      }
      long costNs = System.nanoTime() - startNs;
      if (request != null) {
        request.complete(null);
      }
      // One slow round may only have lost the processor, or have read a counter too.
      long restNs =
          Math.min(LONGEST_PERIOD_NS, REST_PER_READING * Math.min(costNs, previousCostNs));
      previousCostNs = costNs;
      long dueNs = startNs + Math.max(periodNs, restNs);
      while (!stopped && requests.isEmpty() && dueNs - System.nanoTime() > 0) {
        LockSupport.parkNanos(dueNs - System.nanoTime());
      }
    }
  }
}
