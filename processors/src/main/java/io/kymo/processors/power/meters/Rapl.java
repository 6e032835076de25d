package io.kymo.processors.power.meters;

import io.kymo.events.Meter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Linux's powercap zones, for Intel and AMD processors. */
final class Rapl {
  private Rapl() {}

  private static final String ZONE = "intel-rapl(:\\p{XDigit}+){1,2}";
  private static final Pattern PACKAGE = Pattern.compile("package-(\\d{1,4})(-die-\\d+)?");

  /** Leaves out cores and uncore, which are inside a package, and the MMIO copy of package 0. */
  static List<Found> find(Path sysfs) {
    Map<String, Path> zones = new LinkedHashMap<>();
    for (Path zone : Sysfs.list(sysfs.resolve("class/powercap"), ZONE)) {
      zones.putIfAbsent(zone.getFileName().toString(), zone);
      Sysfs.list(zone, ZONE)
          .forEach(inner -> zones.putIfAbsent(inner.getFileName().toString(), inner));
    }
    Map<String, Found> found = new LinkedHashMap<>();
    zones.forEach(
        (id, zone) -> {
          String name = Sysfs.text(zone.resolve("name"));
          Path parent = zones.get(id.substring(0, id.lastIndexOf(':')));
          Matcher owner =
              PACKAGE.matcher(parent == null ? name : Sysfs.text(parent.resolve("name")));
          int socket = owner.matches() ? Integer.parseInt(owner.group(1)) : -1;
          if (PACKAGE.matcher(name).matches()) {
            found.putIfAbsent(name, open(zone, name, Meter.Part.CPU, socket));
          } else if (name.equals("dram")) {
            String numbered = socket < 0 ? name : owner.group().replace("package", name);
            found.putIfAbsent(numbered, open(zone, numbered, Meter.Part.MEMORY, socket));
          } else if (name.matches("psys(-\\d+)?")) {
            found.putIfAbsent(name, open(zone, name, Meter.Part.NODE, -1));
          }
        });
    return List.copyOf(found.values());
  }

  private static Found open(Path zone, String name, Meter.Part part, int socket) {
    Path file = zone.resolve("energy_uj");
    Reading counter = () -> Sysfs.number(file);
    long range = Sysfs.numberOr(zone.resolve("max_energy_range_uj"), 0);
    Meter meter = Meter.of(name, part, "RAPL zone " + zone.getFileName());
    return Found.probing(new CounterGauge(meter, counter, range, 0), socket, counter);
  }
}
