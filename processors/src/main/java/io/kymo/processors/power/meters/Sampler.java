package io.kymo.processors.power.meters;

import io.kymo.events.PowerSample;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Reads a node's meters while anybody listens, once for all listeners. A listener never waits for a
 * meter unless it asks to.
 */
public final class Sampler {
  private final Meters.Search search;
  private final Set<Tap> taps = new CopyOnWriteArraySet<>();
  private @Nullable CompletableFuture<Polling> polling;

  public Sampler(Meters.Search search) {
    this.search = search;
  }

  /** Returns at once; the first listener starts the search for meters. */
  public synchronized Tap listen() {
    if (polling == null) {
      polling = CompletableFuture.supplyAsync(Polling::new, task -> daemon(task).start());
    }
    Tap tap = new Tap(polling);
    taps.add(tap);
    return tap;
  }

  private synchronized void leave(Tap tap) {
    if (taps.remove(tap) && taps.isEmpty()) {
      polling = null;
      CompletableFuture<?> unused = tap.source.thenAccept(Polling::stop);
    }
  }

  static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "kymo-meter");
    thread.setDaemon(true);
    return thread;
  }

  private final class Polling {
    final Meters meters = new Meters(search);
    final List<Channel> channels = meters.all().stream().map(Channel::new).toList();
    final List<Poller> pollers =
        Poller.start(channels, (channel, steps) -> taps.forEach(tap -> tap.add(channel, steps)));

    void stop() {
      pollers.forEach(Poller::stop);
      meters.close();
    }
  }

  /** One listener's readings, on the clock of {@link System#nanoTime}. */
  public final class Tap implements AutoCloseable {
    /** Hours of one meter, in case nobody takes them. Older steps become a gap. */
    private static final int STEPS_LIMIT = 100_000;

    private final CompletableFuture<Polling> source;
    private final Map<Channel, Deque<PowerSample.Step>> steps = new HashMap<>();

    private Tap(CompletableFuture<Polling> source) {
      this.source = source;
    }

    private synchronized void add(Channel channel, List<PowerSample.Step> more) {
      Deque<PowerSample.Step> queue = steps.computeIfAbsent(channel, key -> new ArrayDeque<>());
      queue.addAll(more);
      while (queue.size() > STEPS_LIMIT) {
        queue.remove();
      }
    }

    /** The meters, once they have been found. */
    public List<Found> meters() {
      return source.join().meters.all();
    }

    /** Waits, up to a limit, for the step of each slow meter that holds this time. */
    public void awaitSteps(long timeNs, Duration limit) {
      long limitNs = System.nanoTime() + limit.toNanos();
      while (source.isDone()
          && source.join().channels.stream().anyMatch(channel -> channel.owesStep(timeNs))
          && limitNs - System.nanoTime() > 0) {
        LockSupport.parkNanos(5_000_000);
      }
    }

    /** Has every meter read now, and waits for that up to a limit. */
    public void refresh(Duration limit) {
      try {
        source
            .thenCompose(
                found ->
                    CompletableFuture.allOf(
                        found.pollers.stream()
                            .map(Poller::readNow)
                            .toArray(CompletableFuture[]::new)))
            .get(limit.toNanos(), TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } catch (ExecutionException | TimeoutException e) {
        // What has not come is a gap.
      }
    }

    /** Removes the steps that end by then, and shifts their times. Empty until meters are found. */
    public synchronized List<PowerSample.Readings> take(long untilNs, long shiftNs) {
      List<PowerSample.Readings> all = new ArrayList<>();
      for (Channel channel : source.isDone() ? source.join().channels : List.<Channel>of()) {
        List<PowerSample.Step> taken = new ArrayList<>();
        Deque<PowerSample.Step> queue = steps.getOrDefault(channel, new ArrayDeque<>());
        while (!queue.isEmpty() && queue.getFirst().endNs() <= untilNs) {
          PowerSample.Step step = queue.remove();
          taken.add(
              new PowerSample.Step(
                  step.timeNs() + shiftNs,
                  step.endNs() + shiftNs,
                  step.microjoules(),
                  step.milliwatts()));
        }
        all.add(new PowerSample.Readings(channel.found.meter(), taken, channel.failure()));
      }
      return all;
    }

    @Override
    public void close() {
      leave(this);
    }
  }
}
