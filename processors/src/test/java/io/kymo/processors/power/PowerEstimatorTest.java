package io.kymo.processors.power;

import static org.assertj.core.api.Assertions.assertThat;

import io.kymo.events.Device;
import io.kymo.events.EnergyRow;
import io.kymo.events.Event;
import io.kymo.events.Meter;
import io.kymo.events.MeterShare;
import io.kymo.events.PowerSample;
import io.kymo.events.Tick;
import io.kymo.events.Timing;
import io.kymo.events.summary.Summary;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class PowerEstimatorTest {
  private static final long MS = Scenario.MS;
  private static final Percentage CLOSELY = Percentage.withPercentage(3);

  private final Scenario scenario = new Scenario();
  private final Random random = new Random(5);

  /** Kernels k0, k1 and so on of 1 ms, with odds that change every 60 ms. */
  private void mix(Scenario.Rank rank, Device device, int seconds, double... addedWatts) {
    for (long endNs = rank.nowNs + seconds * Tick.PERIOD_NS; rank.nowNs < endNs; ) {
      int favourite = random.nextInt(addedWatts.length);
      for (int i = 0; i < 60; i++) {
        int k = random.nextBoolean() ? favourite : random.nextInt(addedWatts.length);
        rank.kernel("k" + k, device, MS, addedWatts[k]);
      }
    }
  }

  private static double watts(Summary summary, String name) {
    return Scenario.watts(Scenario.row(summary, name));
  }

  private static MeterShare onlyMeter(Summary summary) {
    assertThat(summary.energy().meters()).hasSize(1);
    MeterShare meter = summary.energy().meters().get(0).total();
    assertThat(
            summary.energy().rows().stream()
                .filter(row -> row.key().kind().isKernel())
                .mapToLong(row -> row.energy().microjoules())
                .sum())
        .isEqualTo(meter.kernelMicrojoules());
    return meter;
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 30, 95})
  void findsTheLagAndThePartAboveIdle(long lagMs) {
    Scenario.Rank rank = scenario.rank(0).outside(1000 * MS, 0);
    mix(rank, null, 20, 20, 100, 300);
    Summary summary = scenario.meter(Scenario.CPU_METER, scenario.steps(100, lagMs * MS)).run();

    assertThat(watts(summary, "k0")).isCloseTo(120, CLOSELY);
    assertThat(watts(summary, "k2")).isCloseTo(400, CLOSELY);
    EnergyRow row = Scenario.row(summary, "k2");
    assertThat((double) row.aboveIdleMicrojoules() / (double) row.energy().microjoules())
        .isCloseTo(0.75, CLOSELY);
    assertThat(onlyMeter(summary).outsideMicrojoules() / 1e6)
        .isCloseTo(100, Percentage.withPercentage(10));
  }

  @Test
  void readsLongWorkOffTheMeterEvenWithoutKernels() {
    scenario
        .rank(0)
        .push("run")
        .push("read")
        .outside(3000 * MS, 10)
        .pop()
        .push("sort")
        .outside(3000 * MS, 200)
        .pop()
        .push("solve")
        .kernel("long", null, 3000 * MS, 300)
        .pop()
        .pop();
    Summary summary = scenario.meter(Scenario.CPU_METER, scenario.steps(100, 0)).run();

    Map.of("run/read", 110, "run/sort", 300, "run/solve", 400, "long", 400, "run", 270)
        .forEach(
            (name, watts) -> assertThat(watts(summary, name)).as(name).isCloseTo(watts, CLOSELY));
    assertThat(onlyMeter(summary).microjoules() / 1e6).isCloseTo(2430, Offset.offset(0.001));
  }

  private static void assertCovers(Summary summary, String name, double watts) {
    EnergyRow row = Scenario.row(summary, name);
    assertThat(watts).as(name).isBetween(row.lowWatts(), row.highWatts());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void doesNotTakeALoopsOwnCodeForIdle(int outsideMs) {
    Scenario.Rank rank = scenario.rank(0).outside(3000 * MS, 0);
    IntStream.range(0, 4000)
        .forEach(i -> rank.kernel("k", null, MS, 100).outside(outsideMs * MS, 100));
    rank.outside(1000 * MS, 0);
    Summary summary = scenario.meter(Scenario.CPU_METER, scenario.steps(100, 0)).run();
    assertThat(watts(summary, "k")).isCloseTo(200, Percentage.withPercentage(10));
    assertThat(Scenario.row(summary, "k").apportioned()).isTrue();
  }

  @Test
  void takesAGpuToBeNearIdleBetweenKernels() {
    Scenario.Rank rank = scenario.rank(0);
    IntStream.range(0, 20_000)
        .forEach(i -> rank.kernel("k", Scenario.GPU, MS / 5, 270).outside(MS / 5, 0));
    Summary summary = scenario.meter(Scenario.GPU_METER, scenario.steps(130, 0)).run();
    assertThat(watts(summary, "k")).isCloseTo(400, Percentage.withPercentage(10));
    assertCovers(summary, "k", 400);
  }

  @Test
  void marksShortRegionsThatDifferOnlyInTheirOwnCode() {
    Scenario.Rank rank = scenario.rank(0).push("loop");
    IntStream.range(0, 1000)
        .forEach(
            i ->
                rank.push("dgemm")
                    .outside(5 * MS, 300)
                    .pop()
                    .push("wait")
                    .outside(5 * MS, 0)
                    .pop());
    rank.pop();
    Summary summary = scenario.meter(Scenario.CPU_METER, scenario.steps(100, 0)).run();
    assertThat(Scenario.row(summary, "loop/wait").apportioned()).isTrue();
    assertThat(Scenario.row(summary, "loop").apportioned()).isFalse();
    assertCovers(summary, "loop/dgemm", 400);
  }

  @Test
  void twoPhasesAreNoEvidenceWhereAKernelsPowerChanges() {
    Scenario.Rank rank = scenario.rank(0);
    IntStream.range(0, 3000)
        .forEach(i -> rank.kernel("a", null, MS, 100).kernel("b", null, 2 * MS, 500));
    IntStream.range(0, 3000)
        .forEach(i -> rank.kernel("a", null, 2 * MS, 100).kernel("b", null, MS, 200));
    Summary summary = scenario.meter(Scenario.CPU_METER, scenario.steps(100, 0)).run();
    assertCovers(summary, "a", 200);
    assertCovers(summary, "b", 500);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 12, 25, 45})
  void aPeriodicLoopIsNotMisreadThroughAnotherLag(long lagMs) {
    Scenario.Rank rank = scenario.rank(0);
    IntStream.range(0, 120)
        .forEach(
            i ->
                rank.kernel("a", null, 21 * MS, 200)
                    .kernel("b", null, 17 * MS, 100)
                    .kernel("c", null, 33 * MS, 30));
    Summary summary = scenario.meter(Scenario.CPU_METER, scenario.steps(50, lagMs * MS)).run();
    Map.of("a", 250, "b", 150, "c", 80)
        .forEach((name, watts) -> assertCovers(summary, name, watts));
  }

  @ParameterizedTest
  @ValueSource(longs = {500, 1000})
  void resolvesKernelsThatAreShorterThanASlowMetersStep(long stepMs) {
    Scenario.Rank rank = scenario.rank(0);
    IntStream.range(0, 100)
        .forEach(
            i ->
                rank.kernel("hot", null, random.nextInt(600) * MS, 300)
                    .kernel("cold", null, random.nextInt(600) * MS, 20));
    Summary summary = scenario.meter(Scenario.CPU_METER, scenario.steps(100, 0, stepMs * MS)).run();
    assertThat(watts(summary, "hot")).isCloseTo(400, CLOSELY);
    assertThat(watts(summary, "cold")).isCloseTo(120, Percentage.withPercentage(6));
  }

  @Test
  void aShortJobsRangeAllowsForTheStepsAtItsEnds() {
    scenario.rank(500 * MS).kernel("hot", null, 3000 * MS, 200);
    assertCovers(
        scenario.meter(Scenario.CPU_METER, scenario.steps(50, 0, 1000 * MS)).run(), "hot", 250);
  }

  @Test
  void aBusyPauseIsNotIdle() {
    scenario.rank(0).outside(2000 * MS, 200).kernel("cool", null, 2000 * MS, 30);
    List<PowerSample.Step> steps = scenario.steps(50, 0).subList(0, 40);
    assertThat(onlyMeter(scenario.meter(Scenario.CPU_METER, steps).run()).idleMilliwatts())
        .isNull();
  }

  @Test
  void marksARowThatLacksOneOfItsMeters() {
    scenario.rank(0).kernel("early", null, 2000 * MS, 100).kernel("late", null, 8000 * MS, 100);
    List<PowerSample.Step> steps = scenario.steps(100, 0);
    Summary summary =
        scenario
            .meter(Scenario.CPU_METER, steps.subList(0, 21))
            .meter(Meter.of("dram-0", Meter.Part.MEMORY, "test"), steps)
            .run();
    assertThat(Scenario.row(summary, "early").isIncomplete()).isFalse();
    assertThat(Scenario.row(summary, "late").isIncomplete()).isTrue();
    assertThat(summary.energy().isIncomplete(true)).isTrue();
  }

  @Test
  void ranksThatCannotBeToldApartAreSureOfTheirSum() {
    IntStream.range(0, 4).forEach(i -> scenario.rank(0).kernel("k" + i, null, 5000 * MS, 50 * i));
    MeterShare meter = onlyMeter(scenario.meter(Scenario.CPU_METER, scenario.steps(100, 0)).run());
    assertThat(meter.apportioned().lowMicrojoules() / 1e6).isBetween(1800.0, 2000.0);
    assertThat(meter.apportioned().highMicrojoules() / 1e6).isBetween(2000.0, 2200.0);
  }

  @Test
  void keepsTwoFixedLoopsApart() {
    Scenario.Rank rank = scenario.rank(0);
    IntStream.range(0, 2000).forEach(i -> rank.kernel("a", null, MS, 0).kernel("b", null, MS, 100));
    IntStream.range(0, 2000)
        .forEach(i -> rank.kernel("c", null, MS, 200).kernel("d", null, MS, 400));
    Summary summary = scenario.meter(Scenario.CPU_METER, scenario.steps(100, 0)).run();

    assertThat(summary.energy().rows()).hasSize(4).allMatch(EnergyRow::apportioned);
    assertThat(watts(summary, "a")).isCloseTo(150, CLOSELY);
    assertThat(watts(summary, "d")).isCloseTo(400, CLOSELY);
  }

  @Test
  void sharesTheBaselineAmongRanksThatOverlap() {
    IntStream.range(0, 4).forEach(i -> mix(scenario.rank(0), null, 20, 10, 50));
    Summary summary = scenario.meter(Scenario.CPU_METER, scenario.steps(100, 0)).run();

    assertThat(watts(summary, "k0")).isCloseTo(25 + 10, Percentage.withPercentage(5));
    assertThat(watts(summary, "k1")).isCloseTo(25 + 50, Percentage.withPercentage(5));
    assertThat(onlyMeter(summary).meteredNs() / 1e9).isCloseTo(20, Offset.offset(0.1));
  }

  @Test
  void addsUpWhenRanksComeAndGoHoweverTheirEventsAreInterleaved() {
    mix(scenario.rank(0), null, 16, 10, 50, 90);
    mix(scenario.rank(1503 * MS), null, 3, 10, 50, 90);
    mix(scenario.rank(12_001 * MS), null, 2, 10, 50, 90);
    List<PowerSample.Step> steps = scenario.steps(100, 0);
    Summary expected = scenario.meter(Scenario.CPU_METER, steps).run();
    double drawn = steps.stream().mapToDouble(step -> (double) step.microjoules()).sum();
    double afterEnd =
        1e-3
            * 100
            * (double) (steps.get(steps.size() - 1).endNs() - onlyMeter(expected).meteredNs());
    assertThat((double) onlyMeter(expected).microjoules())
        .isCloseTo(drawn - afterEnd, Percentage.withPercentage(0.2));

    for (int trial = 0; trial < 5; trial++) {
      List<Iterator<Event>> streams =
          new ArrayList<>(scenario.streams().stream().map(List::iterator).toList());
      List<Event> events = new ArrayList<>();
      while (!streams.isEmpty()) {
        Iterator<Event> stream = streams.get(random.nextInt(streams.size()));
        for (int run = random.nextInt(2000); run >= 0 && stream.hasNext(); run--) {
          events.add(stream.next());
        }
        streams.removeIf(each -> !each.hasNext());
      }
      assertThat(Scenario.run(events).energy()).isEqualTo(expected.energy());
    }
  }

  @Test
  void fitsTheHeavyKernelsAmongAThousandThatCameFirst() {
    Scenario.Rank rank = scenario.rank(0);
    IntStream.range(0, 1000).forEach(i -> rank.kernel("setup" + i, null, MS, i % 200));
    mix(rank, null, 30, 20, 100, 300);
    Summary summary = scenario.meter(Scenario.CPU_METER, scenario.steps(100, 0)).run();

    assertThat(watts(summary, "k0")).isCloseTo(120, Percentage.withPercentage(8));
    assertThat(watts(summary, "k2")).isCloseTo(400, Percentage.withPercentage(5));
    assertThat(Scenario.row(summary, "k0").apportioned()).isFalse();
    assertThat(Scenario.row(summary, "setup500").apportioned()).isTrue();
    assertThat(onlyMeter(summary).unattributedMicrojoules()).isZero();
  }

  @Test
  void pooledKernelsKeepTheirOwnPhasesPower() {
    Scenario.Rank rank = scenario.rank(0);
    IntStream.range(0, 64).forEach(i -> rank.kernel("heavy" + i, null, 200 * MS, 100));
    IntStream.range(0, 4000).forEach(i -> rank.kernel("cool" + i % 1000, null, MS, 0));
    IntStream.range(0, 4000).forEach(i -> rank.kernel("hot" + i % 1000, null, MS, 300));
    Summary summary = scenario.meter(Scenario.CPU_METER, scenario.steps(100, 0)).run();
    assertThat(watts(summary, "cool500")).isCloseTo(100, Percentage.withPercentage(30));
    assertThat(watts(summary, "hot500")).isCloseTo(400, Percentage.withPercentage(10));
    assertThat(onlyMeter(summary).microjoules() / 1e6)
        .isCloseTo(12.8 * 200 + 400 + 1600, Offset.offset(0.01));
  }

  @Test
  void aRegionThatWaitsForAnotherThreadsKernelsGetsNoneOfTheirEnergy() {
    Scenario.Rank rank = scenario.rank(0).push("wait").outside(5000 * MS, 0).pop();
    rank.thread = 1;
    rank.nowNs = 0;
    IntStream.range(0, 500).forEach(i -> rank.kernel("k", null, 9 * MS, 0).outside(MS, 0));
    Summary summary = scenario.meter(Scenario.CPU_METER, scenario.steps(100, 0)).run();
    assertThat(Scenario.row(summary, "wait").energy().microjoules() / 1e6).isCloseTo(50, CLOSELY);
  }

  @Test
  void addsAKernelUpOverTwoGpusOfOneProcess() {
    Device second = Device.fromKokkosId(2 << 24 | 1 << 17);
    Meter other = Meter.of("gpu-1", Meter.Part.GPU, "test").withGpu(List.of("0000:c1:00.0"), null);
    scenario
        .rank(0)
        .gpu(0, "GPU-5ca1")
        .gpu(1, "0000:c1:00.2")
        .kernel("k", Scenario.GPU, 3000 * MS, 0)
        .kernel("k", second, 3000 * MS, 0);
    Summary summary =
        scenario
            .meter(Scenario.GPU_METER, scenario.steps(100, 0))
            .meter(other, scenario.steps(300, 0))
            .run();
    assertThat(watts(summary, "k")).isCloseTo(200, CLOSELY);
    assertThat(summary.energy().total(true).orElseThrow().watts()).isCloseTo(400, CLOSELY);
  }

  /**
   * The same work each time. All samples come first, so only the process holds the estimator back.
   */
  private static Summary gpuMixTimedAs(Timing timing) {
    Scenario scenario = new Scenario();
    Random random = new Random(6);
    Scenario.Rank rank = scenario.rank(0).reportingAfter(timing == Timing.DEVICE ? 2500 * MS : 0);
    for (int phase = 0; phase < 200; phase++) {
      int favourite = random.nextInt(2);
      for (int i = 0; i < 100; i++) {
        int k = random.nextInt(4) > 0 ? favourite : 1 - favourite;
        long weight = random.nextInt(16) == 0 || phase == 0 ? 16 : 0;
        if (timing == Timing.SAMPLED) {
          rank.sampled("k" + k, (k + 1) * MS, 50 + 300 * k, weight);
        } else {
          rank.kernel("k" + k, Scenario.GPU, timing, (k + 1) * MS, 50 + 300 * k);
        }
      }
    }
    List<List<Event>> streams =
        scenario.meter(Scenario.GPU_METER, scenario.steps(100, 0)).streams();
    return Scenario.run(Stream.concat(streams.get(1).stream(), streams.get(0).stream()).toList());
  }

  @ParameterizedTest
  @EnumSource(names = {"DEVICE", "SAMPLED"})
  void lateDeviceTimesAndSampledOnesGiveWhatFencedOnesDo(Timing timing) {
    Summary summary = gpuMixTimedAs(timing);
    Summary fenced = gpuMixTimedAs(Timing.FENCED);

    assertThat(watts(summary, "k1")).isCloseTo(450, CLOSELY);
    for (String name : List.of("k0", "k1")) {
      assertThat(Scenario.row(summary, name).key().timing()).isEqualTo(timing);
      assertThat(Scenario.row(summary, name).energy())
          .isEqualTo(Scenario.row(fenced, name).energy());
    }
  }

  @Test
  void leavesLaunchedAndDroppedWorkUnattributed() {
    scenario
        .rank(0)
        .kernel("timed", Scenario.GPU, 1000 * MS, 100)
        .kernel("launched", Scenario.GPU, Timing.LAUNCH, MS, 100)
        .outside(1999 * MS, 100)
        .kernel("timed", Scenario.GPU, 1500 * MS, 100)
        .drop()
        .outside(1500 * MS, 100);
    Summary summary = scenario.meter(Scenario.GPU_METER, scenario.steps(100, 0)).run();

    assertThat(onlyMeter(summary).unattributedMicrojoules() / 1e6).isCloseTo(3 * 200, CLOSELY);
    assertThat(summary.energy().rows())
        .extracting(row -> row.key().name())
        .containsExactly("timed");
    assertThat(watts(summary, "timed")).isCloseTo(200, CLOSELY);
  }

  @Test
  void takesAHoleInTheReadingsForAGap() {
    scenario.rank(0).kernel("long", null, 12_000 * MS, 100);
    List<PowerSample.Step> steps = new ArrayList<>(scenario.steps(100, 0));
    steps.subList(20, 90).clear();
    Summary summary = scenario.meter(Scenario.CPU_METER, steps).run();

    assertThat(onlyMeter(summary).gapNs() / 1e9).isCloseTo(7, Offset.offset(0.01));
    assertThat(watts(summary, "long")).isCloseTo(200, Percentage.withPercentage(0.5));
  }

  @Test
  void chargesAGpuToItsRankFromThatRanksStart() {
    Meter other = Meter.of("gpu-1", Meter.Part.GPU, "test").withGpu(List.of("0000:c1:00.0"), null);
    scenario
        .rank(0)
        .push("all")
        .outside(2000 * MS, 0)
        .gpu(0, "0000:C1:00.0")
        .kernel("a", Scenario.GPU, 2000 * MS, 300)
        .pop();
    scenario.rank(0).kernel("host", null, 4000 * MS, 0);
    Summary summary =
        scenario
            .meter(Scenario.GPU_METER, scenario.steps(70, 0))
            .meter(other, scenario.steps(100, 12 * MS))
            .run();

    MeterShare meter = onlyMeter(summary);
    assertThat(meter.meter()).isEqualTo(other);
    assertThat(meter.microjoules() / 1e6).isCloseTo(1000, Percentage.withPercentage(1));
    assertThat(watts(summary, "a")).isCloseTo(400, CLOSELY);
    assertThat(watts(summary, "all")).isCloseTo(250, CLOSELY);
  }
}
