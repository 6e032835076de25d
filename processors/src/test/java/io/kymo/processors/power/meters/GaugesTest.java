package io.kymo.processors.power.meters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kymo.events.PowerSample;
import io.kymo.processors.power.Scenario;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;

class GaugesTest {
  private static final long MS = Scenario.MS;
  private static final long JOULE = 1_000_000;

  private long value;
  private final List<PowerSample.Step> steps = new ArrayList<>();

  private void read(Gauge gauge, long ms, long joules) throws IOException {
    value = joules * JOULE;
    steps.addAll(gauge.read(ms * MS));
  }

  @Test
  void aWrapIsAddedButAResetIsAGap() throws IOException {
    Gauge gauge = new CounterGauge(Scenario.CPU_METER, () -> value, 262_143 * JOULE, 0);
    read(gauge, 0, 262_140);
    read(gauge, 100, 7);
    read(gauge, 200, 0);
    read(gauge, 300, 0);
    read(gauge, 400, 20);
    assertThat(steps)
        .containsExactly(
            new PowerSample.Step(0, 100 * MS, 10 * JOULE, 100_000L),
            new PowerSample.Step(200 * MS, 400 * MS, 20 * JOULE, 100_000L));
  }

  @Test
  void aCounterThatStandsStillFailsAndLosesNothingIfItJumps() throws IOException {
    Gauge gauge = new CounterGauge(Scenario.CPU_METER, () -> value, 0, 0);
    read(gauge, 0, 5);
    read(gauge, 2000, 5);
    assertThatThrownBy(() -> read(gauge, 4000, 5)).hasMessage("its counter does not advance");
    read(gauge, 4100, 505);
    assertThat(gauge.flush(4200 * MS))
        .containsExactly(new PowerSample.Step(0, 4100 * MS, 500 * JOULE, null));
  }

  @Test
  void aSlowCountersFirstStepBeganBeforeItsFirstReading() throws IOException {
    Gauge gauge = new CounterGauge(Scenario.CPU_METER, () -> value, 0, 0);
    for (long ms = 800; ms <= 3000; ms += 100) {
      read(gauge, ms, ms / 1000 * 50);
    }
    assertThat(steps)
        .extracting(PowerSample.Step::milliwatts)
        .containsExactly(50_000L, 50_000L, 50_000L);
  }

  @Test
  void aPublishedMeanStandsForTheTimeBeforeIt() throws IOException {
    Gauge gauge =
        PowerGauge.polling(Scenario.CPU_METER.withAveraging(1000 * MS), 0, () -> value / 1000);
    for (long ms = 0; ms <= 2000; ms += 100) {
      read(gauge, ms, 100 + ms / 1000 * 50);
    }
    assertThat(steps)
        .containsExactly(
            new PowerSample.Step(0, 1000 * MS, 150 * JOULE, 150_000L),
            new PowerSample.Step(1000 * MS, 2000 * MS, 200 * JOULE, 200_000L));
  }

  @Test
  void integratedPowerFollowsTheCounter() throws IOException {
    Gauge gauge =
        new PowerGauge(
            Scenario.GPU_METER, 0, PowerGauge.polled(() -> 440_000), () -> value, 2000 * MS);
    for (long ms = 0; ms <= 60_000; ms += 100) {
      read(gauge, ms, 400 * ms / 1000);
    }
    assertThat(steps.stream().mapToLong(PowerSample.Step::microjoules).sum() / 1e6)
        .isCloseTo(400 * 60, Percentage.withPercentage(0.5));
  }

  @Test
  void zeroWattsIsNoReading() {
    assertThatThrownBy(() -> PowerGauge.polling(Scenario.CPU_METER, 0, () -> 0).read(0))
        .isInstanceOf(IOException.class);
  }
}
