package io.kymo.deployment;

import static io.kymo.deployment.Totals.number;
import static io.kymo.deployment.Totals.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The built CUPTI library, against a stand-in for CUPTI on a simulated device. */
class DeviceTimesIT {
  private static final String START = "init; meta Kokkos%20Version 4.6.1;";
  private static final Path CUPTI = Path.of("target/libcupti-stand-in.so").toAbsolutePath();
  private static final String WITH_CUPTI = "env LD_PRELOAD=" + CUPTI + " KYMO_CUPTI=" + CUPTI + " ";

  @RegisterExtension final Sandbox box = new Sandbox();

  @BeforeEach
  void needsTheLibrary() {
    assumeTrue(
        Files.exists(Sandbox.HOME.resolve("lib/libkymo_cupti.so")),
        "CUDA's headers are not installed");
  }

  private Sandbox.Outcome run(String options, String fault, String script) {
    return box.shell(
        "CUPTI_FAULT="
            + fault
            + " kymo run --summary s.json "
            + options
            + " -- "
            + WITH_CUPTI
            + box.app(START + script));
  }

  private Map<String, Long> countsByTiming(String name) {
    return box.totals().list("kernels").stream()
        .filter(row -> text(row, "name").equals(name))
        .collect(Collectors.toMap(row -> text(row, "timing"), row -> number(row, "count")));
  }

  @Test
  void everyPieceOfWorkGetsItsNameRegionAndTime() {
    Sandbox.Outcome run =
        run(
                "--events e.jsonl --record r.kymo",
                "",
                """
        push outer
          repeat 300; queue one 20; done
          launch two 0; submit cuMemcpyAsync - 3; submit cuLaunchKernel a 100; submit cuLaunchKernel b 200; end 0
          launch none 0; submit cuLaunchKernel failed 0; end 0
          push inner
            copy Host a Cuda b 4000; submit cuMemcpyAsync - 40; end-copy
            copy Cuda a Cuda b 8; queue remap 50; end-copy
            submit cuLaunchKernel gemm 700; submit cuGraphLaunch node 60
          pop
        pop
        copy Host a CudaHostPinned b 8; end-copy
        thread; submit cuMemcpyAsync - 5; done; join
        tell; finalize""")
            .succeeded();
    Totals totals = box.totals();

    assertThat(run.told("fences")).isZero();
    assertThat(totals.list("kernels"))
        .allMatch(row -> text(row, "timing").equals("device"))
        .extracting(
            row -> text(row, "name"),
            row -> text(row, "kind"),
            row -> number(row, "count"),
            row -> number(row, "total_ns") / 1000)
        .containsExactly(
            tuple("one", "for", 300L, 6000L),
            tuple("gemm", "native", 1L, 700L),
            tuple("two", "for", 1L, 303L),
            tuple("node", "native", 2L, 60L),
            tuple("remap", "for", 1L, 50L),
            tuple("[copy to device]", "native", 1L, 5L),
            tuple("none", "for", 1L, 0L));
    assertThat(totals.list("deep_copies"))
        .extracting(
            row ->
                text(row, "timing")
                    + (text(row, "timing").equals("device") ? number(row, "total_ns") : ""))
        .containsExactlyInAnyOrder("device40000", "device50000", "host");
    assertThat(number(totals.region("outer/inner"), "device_ns")).isEqualTo(850_000);
    assertThat(number(totals.region("outer"), "device_ns")).isEqualTo(7_153_000);
    assertThat(number(totals.only("gpus"), "busy_ns")).isEqualTo(7_158_000);
    assertThat(totals.events("untimed") + totals.events("dropped")).isZero();
    assertThat(totals.events("received"))
        .as("a native kernel counts as two")
        .isEqualTo(run.told("emitted") + 8);
    assertThat(run.err())
        .contains("GPUs (overlap", "0000:C1:00.0", "device: the GPU's own")
        .doesNotContain("! ");
    assertThat(box.read("e.jsonl")).contains("\"index\":3,\"instance\":5,\"stream\":14");
    EventSchema.assertValid(box.events("e.jsonl"));
    for (String source : List.of("r.kymo", "e.jsonl", "s.json")) {
      box.shell("kymo report --summary again.json " + source).succeeded();
      assertThat(box.totals("again.json")).as(source).isEqualTo(totals);
    }
  }

  @Test
  void threadsKeepTheirOwnKernels() {
    run(
            "",
            "",
            "thread; repeat 5000; queue a 1; done; done; repeat 5000; queue b 2; done; join; finalize")
        .succeeded();
    assertThat(number(box.totals().kernel("a"), "total_ns")).isEqualTo(5_000_000);
    assertThat(number(box.totals().kernel("b"), "total_ns")).isEqualTo(10_000_000);
  }

  @Test
  void droppedRecordsAreCountedAndTheirLaunchesKept() {
    Sandbox.Outcome run = run("", "drop", "repeat 100; queue k 10; done; finalize").succeeded();
    assertThat(countsByTiming("k")).isEqualTo(Map.of("device", 90L, "launch", 10L));
    assertThat(box.totals().events("untimed")).isEqualTo(10);
    assertThat(run.err()).contains("! The device time of 10 launches was dropped or cut off");
  }

  @ParameterizedTest
  @ValueSource(strings = {"raise 9", "exit 0"})
  void timesComeBehindAKernelThatNeverEnds(String end) {
    String script =
        "queue first 10; sleep 300; repeat 3; gpu quick 1; done; gpu hung 3600000; gpu later 1; await seen; tell;"
            + end;
    Sandbox.Running job =
        box.start(
            "kymo run --summary s.json --events e.jsonl -- "
                + WITH_CUPTI
                + box.app(START + script));
    Sandbox.await(
        "device times",
        () ->
            box.exists("e.jsonl")
                && box.read("e.jsonl")
                        .lines()
                        .filter(line -> line.matches(".*\"kernel\".*\"quick\".*"))
                        .count()
                    == 3);
    box.write("seen", "");
    Sandbox.Outcome run = job.finish();

    assertThat(run.told("fences")).isZero();
    assertThat(countsByTiming("quick")).isEqualTo(Map.of("device", 3L));
    assertThat(countsByTiming("hung")).isEqualTo(Map.of("launch", 1L));
    assertThat(box.totals().events("untimed")).isEqualTo(2);
    assertThat(box.totals().events("received")).isEqualTo(run.told("emitted"));
    assertThat(run.err()).contains("had not reported as finished: hung, later\n");
  }

  @Test
  void aKillLeavesOnlyTheUnreportedTimeUnattributed() {
    String nvml =
        "mkdir lib; ln -s "
            + Path.of("target/libvendors.so").toAbsolutePath()
            + " lib/libnvidia-ml.so.1; LD_LIBRARY_PATH=$PWD/lib ";
    box.shell(
        nvml
            + "kymo run --summary s.json -- "
            + WITH_CUPTI
            + box.app(START + "repeat 60; gpu k 100; done; sleep 3000; raise 9"));

    JsonNode gpu = box.totals().meters().get("gpu-1");
    assertThat(Totals.real(gpu, "unattributed_joules")).isPositive();
    assertThat(Totals.real(gpu, "kernel_joules")).isGreaterThan(Totals.real(gpu, "joules") / 2);
  }

  @Test
  void aFullRingLosesNoCountAndMisnamesNoTime() {
    Sandbox.Running job =
        box.start(
            "kymo run --overflow drop --summary s.json -- "
                + WITH_CUPTI
                + box.app(
                    START
                        + "touch ready; await stopped; repeat 200000; queue a 1; queue b 2; done; touch full; await resumed; sleep 300; queue c 5; tell; finalize"));
    box.awaitFile("ready");
    box.signalCollectors("STOP");
    box.write("stopped", "");
    box.awaitFile("full");
    box.signalCollectors("CONT");
    box.write("resumed", "");
    Sandbox.Outcome run = job.finish().succeeded();
    Totals totals = box.totals();

    assertThat(totals.counts()).containsOnlyKeys("a", "b", "c");
    assertThat(totals.events("dropped")).isPositive();
    assertThat(totals.events("received") + totals.events("dropped")).isEqualTo(run.told("emitted"));
    assertThat(totals.list("kernels"))
        .filteredOn(
            row -> text(row, "timing").equals("device") && text(row, "name").matches("[ab]"))
        .extracting(
            row -> text(row, "name"), row -> number(row, "min_ns"), row -> number(row, "max_ns"))
        .containsExactly(tuple("b", 2000L, 2000L), tuple("a", 1000L, 1000L));
  }

  @ParameterizedTest
  @CsvSource({
    "held, another profiler holds CUPTI",
    "driver, NOT_INITIALIZED",
    "newer, CUPTI is from CUDA 99"
  })
  void withoutCuptiItSamplesAndSaysSoOnce(String fault, String reason) {
    Sandbox.Outcome run = run("", fault, "repeat 9; gpu k 1; done; finalize").succeeded();
    assertThat(countsByTiming("k")).isEqualTo(Map.of("sampled", 9L));
    assertThat(run.err()).containsOnlyOnce(reason);
  }

  @Test
  void ifRecordsNeverComeItTurnsToSampling() {
    Sandbox.Outcome run =
        run(
                "",
                "silent",
                "repeat 100; queue k 1; done; repeat 50; sleep 20; queue k 1; done; finalize")
            .succeeded();
    assertThat(countsByTiming("k")).containsKey("sampled").doesNotContainKey("device");
    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 150L));
    assertThat(run.err()).containsOnlyOnce("CUPTI stopped delivering records");
  }

  @Test
  void anotherBackendOnTheSameGpuIsNotCountedTwice() {
    Sandbox.Outcome run = run("", "", "repeat 20; gpu k 1 0x7000001; done; finalize").succeeded();
    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 20L));
    assertThat(run.err()).containsOnlyOnce("on CUDA only");
  }

  @Test
  void aKernelThatThrewKeepsLaterWorkOnlyUntilTheNextAndSaysSo() {
    run(
            "",
            "",
            "launch thrown 0; submit cuLaunchKernel lost 9; queue next 1; submit cuLaunchKernel gemm 7; finalize")
        .succeeded();
    assertThat(box.totals().counts()).isEqualTo(Map.of("next", 1L, "gemm", 1L));
    assertThat(box.totals().events("untimed")).isOne();
  }

  @Test
  void theLibraryIsLoadedOnlyForDeviceTimesOnCuda() {
    String script = box.app(START + "kernel k 1; finalize");
    String loads =
        "kymo run %s -- env LD_DEBUG=files %s" + script + " 2>&1 | grep -c 'init: .*libkymo_cupti'";
    assertThat(box.shell(loads.formatted("", WITH_CUPTI)).out()).isEqualTo("1\n");
    assertThat(box.shell(loads.formatted("--timing sampled", WITH_CUPTI)).out()).isEqualTo("0\n");
    assertThat(box.shell(loads.formatted("", "")).out()).isEqualTo("0\n");
  }

  @Test
  void aForkedChildLeavesTheTracerToItsParent() {
    run("", "", "queue parent 10; fork; kernel child 1; done; wait; queue parent 10; finalize")
        .succeeded();
    assertThat(countsByTiming("parent")).isEqualTo(Map.of("device", 2L));
    assertThat(countsByTiming("child")).isEqualTo(Map.of("host", 1L));
  }
}
