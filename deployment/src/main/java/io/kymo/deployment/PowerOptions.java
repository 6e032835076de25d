package io.kymo.deployment;

import io.kymo.processors.power.meters.CpuModel;
import io.kymo.processors.power.meters.Meters;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How a node's energy is read. */
final class PowerOptions {
  enum Switch {
    ON,
    OFF
  }

  @Option(
      names = "--power",
      paramLabel = "on|off",
      description = "Read the node's energy meters (default: on).")
  @Nullable Switch power;

  @Mixin ModelOption model = new ModelOption();

  /** The part that {@code kymo power} takes too. */
  static final class ModelOption {
    @Option(
        names = "--power-model",
        paramLabel = "IDLE:BUSY",
        description = "Without a CPU meter: the watts of each hardware thread (default: 0.74:3.5).")
    @Nullable CpuModel watts;

    Meters.Search search() {
      String sysfs = System.getenv().getOrDefault("KYMO_SYSFS", "");
      return new Meters.Search(
          Path.of(sysfs.isEmpty() ? "/sys" : sysfs),
          System.getProperty("kymo.libraryPath", ""),
          Objects.requireNonNullElse(watts, CpuModel.DEFAULT));
    }
  }

  boolean isOn() {
    return power != Switch.OFF;
  }

  Meters.Search search() {
    return model.search();
  }
}
