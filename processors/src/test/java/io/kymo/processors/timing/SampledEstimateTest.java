package io.kymo.processors.timing;

import static org.assertj.core.api.Assertions.assertThat;

import io.kymo.events.Batch;
import io.kymo.events.Device;
import io.kymo.events.KernelSample;
import io.kymo.events.Kind;
import io.kymo.events.ProcessInfo;
import io.kymo.events.RegionPath;
import io.kymo.events.Site;
import io.kymo.events.Tick;
import io.kymo.events.Timing;
import io.kymo.events.summary.MergedRow;
import io.kymo.events.summary.Summarizer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

class SampledEstimateTest {
  private static final ProcessInfo PROCESS = new ProcessInfo("id", "host", 1, "job", null, null, 0);
  private static final Site SITE =
      new Site(
          PROCESS, 0, Kind.FOR, "k", RegionPath.ROOT, Device.fromKokkosId(3 << 24), Timing.LAUNCH);
  private static final int LAUNCHES = 4000;

  /** The odds fall as the run goes on, as the collector's do, and the first launch is cold. */
  private static MergedRow estimate(long[] ns, Random random) {
    Batch.Builder events = new Batch.Builder(PROCESS);
    for (int i = 0; i < ns.length; i++) {
      int weight = i < 4 ? 1 : i < 1000 ? 4 : 32;
      if (random.nextInt(weight) == 0) {
        events.add(new KernelSample(SITE.on(SITE.device(), Timing.SAMPLED), i, ns[i], 0, weight));
      }
      events.addKernel(SITE, i, 5000);
      if (i % 700 == 0) {
        events.add(new Tick(PROCESS, i, 0, 0, "", List.of()));
      }
    }
    Summarizer totals = new Summarizer();
    new KernelTimer()
        .process(Flux.just(events.build()))
        .map(Batch::of)
        .doOnNext(totals::add)
        .blockLast();
    assertThat(totals.snapshot().rows()).hasSize(1);
    return totals.snapshot().rows().get(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"steady", "periodic", "growing"})
  void isUnbiasedAndItsIntervalCoversTheTruth(String pattern) {
    long[] ns = new long[LAUNCHES];
    Arrays.setAll(
        ns,
        i ->
            i == 0
                ? 3_000_000
                : switch (pattern) {
                  case "periodic" -> i % 4 == 0 ? 400_000 : 100_000;
                  case "growing" -> 50_000 + 50L * i;
                  default -> 100_000 + i % 7 * 100;
                });
    long truthNs = Arrays.stream(ns).sum();
    Random random = new Random(2);
    List<MergedRow> rows = Stream.generate(() -> estimate(ns, random)).limit(1000).toList();

    assertThat(rows)
        .allMatch(
            row -> row.durations().count() == LAUNCHES && row.key().timing() == Timing.SAMPLED);
    assertThat(
            rows.stream().mapToLong(row -> row.durations().totalNs()).average().orElseThrow()
                / (double) truthNs)
        .isBetween(0.99, 1.01);
    assertThat(rows)
        .filteredOn(row -> row.lowNs() <= truthNs && truthNs <= row.highNs())
        .hasSizeGreaterThan(920);
    assertThat(rows).allMatch(row -> row.marginNs() < truthNs / 4);
  }
}
