package io.kymo.processors.power.meters;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.kymo.events.Meter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Stands in for a missing CPU meter: each hardware thread draws between two powers, in proportion
 * to its utilisation.
 */
public record CpuModel(double idleWatts, double busyWatts) {
  /** Cloud Carbon Footprint's means per vCPU for AWS, from SPECpower results of whole servers. */
  public static final CpuModel DEFAULT = new CpuModel(0.74, 3.5);

  private static final Path STAT = Path.of("/proc/stat");
  private static final double TICKS_PER_SECOND = 100;

  /** User, nice, system, irq and softirq. Two spaces follow the line's name. */
  private static final int[] BUSY_FIELDS = {2, 3, 4, 7, 8};

  public CpuModel {
    if (!(0 <= idleWatts && idleWatts <= busyWatts && 0 < busyWatts && busyWatts <= 1000)) {
      throw new IllegalArgumentException(
          "idle must be between 0 and busy, and busy above 0 and at most 1000 W");
    }
  }

  /** From text such as {@code 0.74:3.5}. */
  public static CpuModel parse(String text) {
    Matcher watts =
        Pattern.compile("\\s*(\\d*\\.?\\d+)\\s*W?\\s*:\\s*(\\d*\\.?\\d+)\\s*W?\\s*").matcher(text);
    if (!watts.matches()) {
      throw new IllegalArgumentException(
          "'" + text + "' is not IDLE:BUSY in watts per hardware thread, such as 0.74:3.5");
    }
    return new CpuModel(Double.parseDouble(watts.group(1)), Double.parseDouble(watts.group(2)));
  }

  Found open() {
    Meter meter = new Meter("cpu-model", Meter.Part.CPU, "none", false, true, List.of(), 0, null);
    long threads;
    try (Stream<String> lines = Files.lines(STAT, ISO_8859_1)) {
      threads = lines.takeWhile(line -> line.startsWith("cpu")).count() - 1;
    } catch (IOException e) {
      return Found.broken(meter, "cannot read " + STAT);
    }
    long startNs = System.nanoTime();
    Reading microjoules =
        () ->
            Math.round(
                idleWatts * (double) threads * (double) (System.nanoTime() - startNs) / 1e3
                    + (busyWatts - idleWatts) * 1e6 * busySeconds());
    String formula =
        "estimated as "
            + idleWatts
            + " W idle to "
            + busyWatts
            + " W busy for each of the node's "
            + threads
            + " hardware threads";
    return Found.probing(
        new CounterGauge(meter.withName(meter.name(), formula), microjoules, 0, 0),
        -1,
        microjoules);
  }

  private static double busySeconds() throws IOException {
    String[] fields = Sysfs.text(STAT).split(" ", 10);
    try {
      double ticks = 0;
      for (int field : BUSY_FIELDS) {
        ticks += (double) Long.parseLong(fields[field]);
      }
      return ticks / TICKS_PER_SECOND;
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      throw new IOException("cannot read " + STAT, e);
    }
  }
}
