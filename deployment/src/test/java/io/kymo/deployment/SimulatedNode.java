package io.kymo.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;

/** A sysfs tree whose counters rise at fixed powers. Its files are rewritten in place. */
final class SimulatedNode implements AutoCloseable {
  private final Path root;
  private final Map<Path, LongFunction<String>> counters = new ConcurrentHashMap<>();
  private final long startNs = System.nanoTime();
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();

  SimulatedNode(Path root) {
    this.root = root;
    var unused = clock.scheduleAtFixedRate(this::update, 0, 2, TimeUnit.MILLISECONDS);
  }

  private synchronized void update() {
    counters.forEach((file, text) -> write(file, text.apply((System.nanoTime() - startNs) / 1000)));
  }

  SimulatedNode file(String path, Object content) {
    write(root.resolve(path), content + "\n");
    return this;
  }

  /** A file whose text depends on the microseconds so far. */
  SimulatedNode counter(String path, LongFunction<String> text) {
    counters.put(root.resolve(path), text);
    update();
    return this;
  }

  SimulatedNode zone(String id, String name, long watts, long rangeJoules) {
    String folder = "class/powercap/" + id + "/";
    return file(folder + "name", name)
        .file(folder + "max_energy_range_uj", rangeJoules * 1_000_000)
        .counter(folder + "energy_uj", us -> watts * us % (rangeJoules * 1_000_000) + "\n");
  }

  SimulatedNode zone(String id, String name, long watts) {
    return zone(id, name, watts, 262_143);
  }

  /** Makes the file one that not even root can read. */
  synchronized SimulatedNode spoil(String path) throws IOException {
    counters.remove(root.resolve(path));
    Files.delete(root.resolve(path));
    Files.createDirectory(root.resolve(path));
    return this;
  }

  private static void write(Path file, String text) {
    try {
      Files.createDirectories(file.getParent());
      Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws InterruptedException {
    clock.shutdown();
    assertThat(clock.awaitTermination(10, TimeUnit.SECONDS)).isTrue();
  }
}
