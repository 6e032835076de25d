package io.kymo.processors.power.meters;

import io.kymo.events.Meter;
import io.kymo.events.Tick;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The power counters of Cray nodes, which give whole joules about ten times a second. */
final class Cray {
  private Cray() {}

  static List<Found> find(Path sysfs) {
    Path folder = sysfs.resolve("cray/pm_counters");
    long stepNs =
        Tick.PERIOD_NS
            / Math.max(1, Math.min(50, Sysfs.numberOr(folder.resolve("raw_scan_hz"), 10)));
    List<Found> found = new ArrayList<>();
    for (Path file : Sysfs.list(folder, "((cpu|memory|accel\\d{0,3})_)?energy")) {
      String name = file.getFileName().toString().replaceFirst("_?energy", "");
      Meter.Part part =
          switch (name) {
            case "" -> Meter.Part.NODE;
            case "cpu" -> Meter.Part.CPU;
            case "memory" -> Meter.Part.MEMORY;
            default -> Meter.Part.GPU;
          };
      Meter meter = Meter.of(name.isEmpty() ? "node" : name, part, "Cray pm_counters");
      if (part == Meter.Part.GPU) {
        meter =
            meter.withGpu(
                List.of(name.equals("accel") ? "0" : name.substring("accel".length())), null);
      }
      Reading counter = () -> 1_000_000 * Sysfs.number(file);
      found.add(Found.probing(new CounterGauge(meter, counter, 0, stepNs), -1, counter));
    }
    return found;
  }
}
