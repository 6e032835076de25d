package io.kymo.deployment;

import io.kymo.events.Meter;
import io.kymo.events.PowerSample;
import io.kymo.processors.power.meters.Found;
import io.kymo.processors.power.meters.Meters;
import io.kymo.processors.power.meters.Sampler;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The node's meters, with their mean power from one look to the next. */
final class NodePower implements AutoCloseable {
  /** Several steps of the slower meters. */
  static final Duration FIRST_LOOK = Duration.ofMillis(600);

  private static final Duration READING_LIMIT = Duration.ofSeconds(1);

  private final Sampler.Tap tap;
  private final List<Found> meters;

  /**
   * One meter's state.
   *
   * @param watts absent if it gave nothing, and then {@code failure} says why
   */
  record Level(Meter meter, int socket, @Nullable Double watts, String failure) {}

  NodePower(Meters.Search search) {
    if (!Files.isDirectory(search.sysfs())) {
      throw new UsageException("KYMO_SYSFS names no folder: " + search.sysfs());
    }
    tap = new Sampler(search).listen();
    meters = tap.meters();
    tap.refresh(READING_LIMIT);
    tap.take(System.nanoTime(), 0); // a GPU's driver also has readings from before now
  }

  List<Level> look() {
    tap.refresh(READING_LIMIT);
    List<PowerSample.Readings> all = tap.take(System.nanoTime(), 0);
    List<Level> levels = new ArrayList<>();
    for (int i = 0; i < all.size(); i++) {
      PowerSample.Readings readings = all.get(i);
      Long milliwatts = readings.meanMilliwatts();
      String failure = readings.failure().isEmpty() ? "it gave no new reading" : readings.failure();
      levels.add(
          new Level(
              readings.meter(),
              meters.get(i).socket(),
              milliwatts == null ? null : milliwatts / 1e3,
              milliwatts == null ? failure : ""));
    }
    return levels;
  }

  @Override
  public void close() {
    tap.close();
  }
}
