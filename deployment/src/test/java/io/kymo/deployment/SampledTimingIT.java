package io.kymo.deployment;

import static io.kymo.deployment.Totals.number;
import static io.kymo.deployment.Totals.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/**
 * Sampled timing on a simulated device. A busy machine lengthens fences, so times have lower
 * bounds.
 */
class SampledTimingIT {
  private static final String HIP = " 0x3000001";

  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void countsEveryLaunchAndFencesFew() {
    Sandbox.Outcome run =
        box.profile(
            "--timing sampled --events e.jsonl --record r.kymo",
            "init; repeat 6; queue rare 900; repeat 1000; queue long 200; queue short 60; done; done; drain; tell; finalize");
    Totals totals = box.totals();

    assertThat(totals.counts()).isEqualTo(Map.of("rare", 6L, "long", 6000L, "short", 6000L));
    assertThat(totals.list("kernels")).allMatch(row -> text(row, "timing").equals("sampled"));
    assertThat(totals.events("received")).isEqualTo(run.told("emitted"));
    assertThat(run.told("fences")).isBetween(3 * 12L, 3 * 4000L);
    assertThat(number(totals.kernel("rare"), "timed")).isGreaterThanOrEqualTo(4);
    Map.of("rare", 900_000L, "long", 200_000L, "short", 60_000L)
        .forEach(
            (name, ns) -> {
              JsonNode row = totals.kernel(name);
              assertThat(number(row, "p50_ns")).as(name).isBetween(ns * 9 / 10, ns * 11 / 10);
              assertThat(number(row, "total_high_ns"))
                  .as(name)
                  .isGreaterThan(ns * number(row, "count"));
            });
    assertThat(totals.list("fences")).isEmpty();
    assertThat(run.err())
        .contains("+/-", "sampled: calls are exact")
        .doesNotContain("estimated from a sample");
    EventSchema.assertValid(box.events("e.jsonl"));
    for (String source : List.of("r.kymo", "e.jsonl", "s.json")) {
      box.shell("kymo report --summary again.json " + source).succeeded();
      assertThat(box.totals("again.json")).as(source).isEqualTo(totals);
    }
  }

  @Test
  void theBudgetSetsHowManyAreFenced() {
    String script = "init; repeat 15000; queue k 100; drain; done; finalize";
    box.profile("--timing sampled --timing-budget 0.1", script);
    long few = number(box.totals().kernel("k"), "timed");
    box.profile("--timing sampled --timing-budget 10%", script);
    assertThat(number(box.totals().kernel("k"), "timed")).isGreaterThan(4 * few);
    assertThat(box.shell("kymo run --timing-budget 0 -- true").err()).contains("not a percentage");
  }

  @Test
  void anotherThreadsWorkStaysOutOfASample() {
    box.profile(
        "--timing sampled --timing-budget 50",
        "init; thread; repeat 300; queue long 3000; sleep 1; done; done; repeat 300; queue short 500; sleep 1; done; join; finalize");
    assertThat(number(box.totals().kernel("short"), "p50_ns")).isLessThan(2_500_000);
  }

  @Test
  void withoutACollectorFencesStayRare() {
    Sandbox.Running job =
        box.start(
            "kymo run --timing sampled -- "
                + box.app(
                    "init; touch ready; await stopped; repeat 100000; queue k 0; copy Cuda a Host b 8; end-copy; done; tell; touch done; finalize"));
    box.awaitFile("ready");
    box.signalCollectors("STOP");
    box.write("stopped", "");
    box.awaitFile("done");
    box.signalCollectors("CONT");
    assertThat(job.finish().succeeded().told("fences")).isBetween(50L, 3000L);
  }

  @Test
  void aKernelThatTurnsSlowIsFollowed() {
    box.profile(
        "--timing sampled",
        "init; repeat 100000; queue k 5; drain; done; repeat 30; gpu k 50; drain; done; finalize");
    assertThat(number(box.totals().kernel("k"), "total_ns")).isGreaterThan(1_700_000_000);
  }

  @Test
  void aLaunchThatWaitsForItsOwnFirstPassKeepsThatTime() {
    box.profile(
        "--timing sampled",
        "init; repeat 40; launch scan 0; submit cuLaunchKernel a 5000; drain; submit cuLaunchKernel a 5000; end 0; drain; done; finalize");
    assertThat(number(box.totals().kernel("scan"), "total_ns")).isGreaterThan(390_000_000);
  }

  @Test
  void endlessNewNamesAreNotAllFenced() {
    Sandbox.Outcome run =
        box.profile(
            "--timing sampled",
            "init; repeat 6000; queue step# 300; sleep 0; drain; done; tell; finalize");
    assertThat(box.totals().counts()).hasSize(6000);
    assertThat(run.told("fences") / 3).isBetween(1000L, 4000L);
  }

  @Test
  void saysWhatItMayHaveMissed() {
    assertThat(
            box.profile(
                    "--timing sampled",
                    "init; repeat 9; queue k 5; done; submit cuLaunchKernel blas 200000; fence f 0; drain; end-fence 0; finalize")
                .err())
        .contains("longer than these times explain");
    assertThat(
            box.profile(
                    "--timing sampled", "init; queue k 5; for host 0; queue k 5; end 0; finalize")
                .err())
        .contains("Some samples were left out");
    assertThat(
            box.profile(
                    "--timing sampled",
                    "init; repeat 9; gpu k# 30; sleep 30; done; gpu last 1; finalize")
                .err())
        .contains("over twice its budget");
  }

  @Test
  void isWhatAutoUsesOnOtherBackendsAndSaysSoOnce() {
    String app = box.app("init; repeat 9; gpu k 1" + HIP + "; done; finalize");
    Sandbox.Outcome run =
        box.shell("kymo run --summary s.json -- sh -c '" + app + "; " + app + "'").succeeded();
    assertThat(text(box.totals().kernel("k"), "timing")).isEqualTo("sampled");
    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 18L));
    assertThat(run.err()).containsOnlyOnce("since Kymo reads device times on CUDA only");
  }
}
