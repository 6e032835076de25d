package io.kymo.processors.power.meters;

import io.kymo.events.Meter;
import io.kymo.events.PowerSample;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;

/** The thread that reads one meter. */
final class Poller {
  /** A meter that is slow to read is read less often, so that it takes at most 1% of a core. */
  private static final int REST_PER_READING = 100;

  private static final long LONGEST_PERIOD_NS = 1_000_000_000;

  /** A driver may fail now and then, and a counter loses nothing by that. */
  private static final long GRACE_NS = 500_000_000;

  private final Found found;
  private final BiConsumer<Poller, List<PowerSample.Step>> out;
  private final Queue<CompletableFuture<Void>> requests = new ConcurrentLinkedQueue<>();
  private final Thread thread = Sampler.daemon(this::run);
  private volatile boolean stopped;
  private volatile String failure;
  private volatile long succeededNs = System.nanoTime();

  Poller(Found found, BiConsumer<Poller, List<PowerSample.Step>> out) {
    this.found = found;
    this.out = out;
    failure = found.failure();
  }

  Meter meter() {
    return found.meter();
  }

  /** Why it cannot be read now; empty if it can. */
  String failure() {
    long silentNs = System.nanoTime() - succeededNs;
    if (failure.isEmpty()) {
      return silentNs > CounterGauge.SILENCE_NS ? "it does not answer" : "";
    }
    return silentNs > GRACE_NS || !found.works() ? failure : "";
  }

  /** One that failed at first is not tried again, since another has taken its place. */
  void start() {
    if (found.works()) {
      thread.start();
    }
  }

  void stop() {
    stopped = true;
    LockSupport.unpark(thread);
  }

  CompletableFuture<Void> readNow() {
    CompletableFuture<Void> done = new CompletableFuture<>();
    if (found.works()) {
      requests.add(done);
      LockSupport.unpark(thread);
    } else {
      done.complete(null);
    }
    return done;
  }

  private void run() {
    long previousCostNs = 0;
    while (!stopped) {
      CompletableFuture<Void> request = requests.poll();
      long startNs = System.nanoTime();
      read(startNs);
      long costNs = System.nanoTime() - startNs;
      if (request != null) {
        request.complete(null);
      }
      // One slow reading may only have lost the processor, or have read a counter too.
      long restNs =
          Math.min(LONGEST_PERIOD_NS, REST_PER_READING * Math.min(costNs, previousCostNs));
      previousCostNs = costNs;
      long dueNs = startNs + Math.max(found.gauge().periodNs(), restNs);
      while (!stopped && requests.isEmpty() && dueNs - System.nanoTime() > 0) {
        LockSupport.parkNanos(dueNs - System.nanoTime());
      }
    }
  }

  private void read(long nowNs) {
    try {
      out.accept(this, found.gauge().read(nowNs));
      succeededNs = System.nanoTime();
      failure = "";
    } catch (IOException e) {
      failure = String.valueOf(e.getMessage());
    }
  }
}
