package io.kymo.processors.power.meters;

import static org.assertj.core.api.Assertions.assertThat;

import io.kymo.events.EnergyRow;
import io.kymo.events.Estimate;
import io.kymo.events.MeterShare;
import io.kymo.processors.power.Scenario;
import java.io.IOException;
import java.nio.file.Path;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class H100TraceTest {
  private static H100Trace replay(String name) throws IOException {
    H100Trace trace = H100Trace.replay(Path.of("src/test/resources/h100", name + ".json.gz"));
    MeterShare meter = trace.summary().energy().meters().get(0).total();
    assertThat(meter.microjoules() / 1e6)
        .isCloseTo(trace.counterJoules(), Percentage.withPercentage(0.1));
    trace
        .soloWatts()
        .forEach(
            (kernel, watts) -> {
              EnergyRow row = Scenario.row(trace.summary(), kernel);
              assertThat(watts).as(kernel).isBetween(row.lowWatts(), row.highWatts());
              assertThat(Scenario.watts(row)).as(kernel).isLessThan(700.01);
            });
    return trace;
  }

  @ParameterizedTest
  @CsvSource({
    "slow-mix, 5",
    "fast-mix, 10",
    "limit-slow, 10",
    "limit-fast, 10",
    "ten-slow, 10",
    "ten-fast, 20"
  })
  void findsEachKernelsPower(String name, double percent) throws IOException {
    H100Trace trace = replay(name);
    trace
        .soloWatts()
        .forEach(
            (kernel, watts) -> {
              EnergyRow row = Scenario.row(trace.summary(), kernel);
              assertThat(Scenario.watts(row))
                  .as(kernel)
                  .isCloseTo(watts, Percentage.withPercentage(percent));
              assertThat(row.apportioned()).as(kernel).isFalse();
              assertThat(row.highWatts() - row.lowWatts()).as(kernel).isLessThan(300);
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"steady", "limit-steady"})
  void givesAFixedLoopOnlyAsAWhole(String name) throws IOException {
    H100Trace trace = replay(name);
    EnergyRow loop = Scenario.row(trace.summary(), "loop");
    assertThat(loop.apportioned()).isFalse();
    assertThat(loop.highWatts() / loop.lowWatts()).isLessThan(1.2);
    for (String kernel : trace.soloWatts().keySet()) {
      EnergyRow row = Scenario.row(trace.summary(), kernel);
      assertThat(row.apportioned()).as(kernel).isTrue();
      assertThat(Scenario.watts(row)).isCloseTo(Scenario.watts(loop), Percentage.withPercentage(3));
    }
    Estimate group = trace.summary().energy().meters().get(0).total().apportioned();
    assertThat(loop.energy().microjoules())
        .isBetween(group.lowMicrojoules(), group.highMicrojoules());
    assertThat((double) group.highMicrojoules() / (double) group.lowMicrojoules()).isLessThan(1.2);
  }
}
