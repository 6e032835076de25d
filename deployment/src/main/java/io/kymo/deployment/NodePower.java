package io.kymo.deployment;

import io.kymo.events.Meter;
import io.kymo.events.PowerSample;
import io.kymo.processors.power.meters.Found;
import io.kymo.processors.power.meters.Meters;
import io.kymo.processors.power.meters.Sampler;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The node's meters, with their mean power from one look to the next. */
final class NodePower implements AutoCloseable {
  /** Several steps of the slower meters. */
  static final Duration FIRST_LOOK = Duration.ofMillis(600);

  private static final Duration SLOWEST_STEPS = Duration.ofSeconds(5);
  private static final String SILENT = "it steps too seldom to give a power";

  private final Sampler.Tap tap;
  private final List<Found> meters;
  private final Map<String, Double> latestWatts = new HashMap<>();

  /** A GPU's driver also has readings from before this. */
  private final long startNs = System.nanoTime();

  private boolean looked;

  /**
   * One meter's state.
   *
   * @param watts absent if it gave nothing, and then {@code failure} says why
   */
  record Level(Found found, @Nullable Double watts, String failure) {
    Meter meter() {
      return found.meter();
    }

    int socket() {
      return found.socket();
    }
  }

  NodePower(Meters.Search search) {
    if (!Files.isDirectory(search.sysfs())) {
      throw new UsageException("KYMO_SYSFS names no folder: " + search.sysfs());
    }
    tap = new Sampler(search).listen();
    meters = tap.meters();
  }

  /**
   * A meter that has not stepped since the last look keeps its power. The first waits for a step.
   */
  List<Level> look() throws InterruptedException {
    List<Level> levels = read();
    for (long limitNs = System.nanoTime() + SLOWEST_STEPS.toNanos();
        !looked
            && System.nanoTime() < limitNs
            && levels.stream().anyMatch(level -> level.failure().equals(SILENT));
        levels = read()) {
      Thread.sleep(100);
    }
    looked = true;
    return levels;
  }

  private List<Level> read() {
    List<PowerSample.Readings> all = tap.take(System.nanoTime(), 0);
    List<Level> levels = new ArrayList<>();
    for (int i = 0; i < all.size(); i++) {
      PowerSample.Readings readings = all.get(i);
      List<PowerSample.Step> steps =
          readings.steps().stream().filter(step -> step.endNs() > startNs).toList();
      Long fresh = new PowerSample.Readings(readings.meter(), steps, "").meanMilliwatts();
      String name = readings.meter().name();
      if (fresh != null) {
        latestWatts.put(name, fresh / 1e3);
      } else if (!readings.failure().isEmpty()) {
        latestWatts.remove(name);
      }
      Double watts = latestWatts.get(name);
      String failure =
          watts != null ? "" : readings.failure().isEmpty() ? SILENT : readings.failure();
      levels.add(new Level(meters.get(i), watts, failure));
    }
    return levels;
  }

  @Override
  public void close() {
    tap.close();
  }
}
