package io.kymo.deployment;

import io.kymo.events.Meter;
import io.kymo.processors.power.meters.Meters;
import io.kymo.sinks.console.Units;
import java.util.List;

/** What {@code kymo doctor} says of each energy meter. Kymo works without any, so none fails it. */
final class MeterChecks {
  private MeterChecks() {}

  static List<Finding> run(Meters.Search search) throws InterruptedException {
    try (NodePower node = new NodePower(search)) {
      Thread.sleep(NodePower.FIRST_LOOK.toMillis());
      return node.look().stream().map(MeterChecks::judge).toList();
    } catch (UsageException e) {
      return List.of(Finding.failed(String.valueOf(e.getMessage())));
    }
  }

  private static Finding judge(NodePower.Level level) {
    Meter meter = level.meter();
    Double watts = level.watts();
    if (watts == null) {
      String cure =
          level.failure().matches(".*energy_uj .Permission denied.")
              ? "\nLinux lets only root read RAPL. An administrator can give a group that right."
              : "";
      return Finding.note(meter.name() + ": " + level.failure() + "." + cure);
    } else if (!meter.measured()) {
      return Finding.note(
          "no CPU meter can be read, so that energy is modelled:\n"
              + meter.description()
              + ".\nSet this node's figures with --power-model.");
    }
    return Finding.ok(
        meter.name()
            + " reads "
            + Units.power(watts)
            + " ("
            + meter.description()
            + ")"
            + (meter.counted() ? "" : "; it overlaps others, and is in no total"));
  }
}
