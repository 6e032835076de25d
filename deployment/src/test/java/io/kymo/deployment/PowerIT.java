package io.kymo.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Meters in a simulated sysfs, and stand-ins for the vendors' libraries, under live jobs. */
class PowerIT {
  private static final String WORK =
      "init;push solve;repeat 20;for step 0;sleep 90;end 0;sleep 10;done;pop;finalize";
  private static final String GPU_WORK = "init;repeat 15;gpu step 100;done;finalize";
  private static final Percentage CLOSELY = Percentage.withPercentage(6);

  @RegisterExtension final Sandbox box = new Sandbox();
  private SimulatedNode node;

  @BeforeEach
  void startNode() {
    node = new SimulatedNode(box.sysfs);
  }

  @AfterEach
  void stopNode() throws InterruptedException {
    node.close();
  }

  /** How a command line gets the stand-in under a library's name. */
  private static String with(String library) {
    return "mkdir -p lib && ln -sf "
        + Path.of("target/libvendors.so").toAbsolutePath()
        + " lib/"
        + library
        + " && export LD_LIBRARY_PATH=$PWD/lib && ";
  }

  private static void assertDraws(JsonNode meter, double watts) {
    assertThat(Totals.real(meter, "watts")).as("%s", meter).isCloseTo(watts, CLOSELY);
    assertThat(
            Stream.of("kernel_joules", "outside_joules", "unattributed_joules")
                .mapToLong(part -> microjoules(meter, part))
                .sum())
        .isEqualTo(microjoules(meter, "joules"));
  }

  private static long microjoules(JsonNode node, String field) {
    return Math.round(1e6 * Totals.real(node, field));
  }

  @Test
  void countsNoZoneTwiceAndFollowsWraps() {
    node.zone("intel-rapl:0", "package-0", 100, 60)
        .zone("intel-rapl:0:0", "core", 70)
        .zone("intel-rapl:0:1", "dram", 20)
        .zone("intel-rapl:1", "psys", 180)
        .zone("intel-rapl-mmio:0", "package-0", 100);
    Sandbox.Outcome run = box.profile("--record r.kymo --events e.jsonl --csv t.csv", WORK);

    Totals totals = box.totals();
    Map<String, JsonNode> meters = totals.meters();
    assertThat(meters).containsOnlyKeys("package-0", "dram-0", "psys");
    assertDraws(meters.get("package-0"), 100);
    assertDraws(meters.get("psys"), 180);
    JsonNode energy = totals.json().required("energy");
    assertThat(microjoules(energy, "joules"))
        .isEqualTo(
            microjoules(meters.get("package-0"), "joules")
                + microjoules(meters.get("dram-0"), "joules"));
    assertThat(energy.has("modelled_joules")).isFalse();
    assertThat(microjoules(totals.kernel("step"), "joules"))
        .isEqualTo(
            microjoules(meters.get("package-0"), "kernel_joules")
                + microjoules(meters.get("dram-0"), "kernel_joules"));
    assertThat(Totals.real(totals.kernel("step"), "watts")).isCloseTo(120, CLOSELY);
    assertThat(Totals.real(totals.region("solve"), "joules"))
        .isCloseTo(Totals.real(energy, "joules"), CLOSELY);
    assertThat(run.err())
        .contains(
            "J measured", "psys  [overlaps others; not in the total]", "other users' work too");
    assertThat(box.read("t.csv"))
        .contains("," + totals.kernel("step").required("joules").decimalValue().toPlainString());
    EventSchema.assertValid(box.events("e.jsonl"));

    for (String source : List.of("r.kymo", "e.jsonl", "s.json")) {
      box.shell("kymo report --summary again.json " + source).succeeded();
      assertThat(box.read("again.json")).as(source).isEqualTo(box.read("s.json"));
    }
  }

  @Test
  void fourRanksShareOneMeter() {
    node.zone("intel-rapl:0", "package-0", 200);
    String app = box.app(WORK);
    box.shell(
            "kymo run --summary s.json --events e.jsonl -- bash -c 'for r in 0 1 2 3; do PMI_RANK=$r PMI_SIZE=4 MPI_LOCALNRANKS=4 "
                + app
                + " & done; wait'")
        .succeeded();

    Totals totals = box.totals();
    JsonNode meter = totals.meters().get("package-0");
    assertDraws(meter, 200);
    assertThat(Totals.real(meter, "metered_ns"))
        .isLessThan(Totals.real(totals.json(), "wall_ns") / 3);
    assertThat(
            totals.list("processes").stream().mapToLong(rank -> microjoules(rank, "joules")).sum())
        .isEqualTo(microjoules(meter, "joules"));
    assertThat(totals.list("processes"))
        .hasSize(4)
        // A rank that is out of step has the meter to itself while the others sleep.
        .allSatisfy(rank -> assertThat(Totals.real(rank, "watts")).isBetween(40.0, 70.0));
    assertThat(
            box.events("e.jsonl").stream()
                .filter(event -> Totals.text(event, "type").equals("power_sample"))
                .map(sample -> Totals.number(sample, "sequence")))
        .isNotEmpty()
        .doesNotHaveDuplicates();
  }

  @Test
  void jobsThatRanTogetherCountTheirMeterOnce() {
    node.zone("intel-rapl:0", "package-0", 200);
    String app = box.app(WORK);
    box.shell(
            "kymo run --summary a.json -- "
                + app
                + " & kymo run --summary b.json -- "
                + app
                + "; wait; kymo report a.json b.json --summary s.json")
        .succeeded();
    assertThat(Totals.real(box.totals().json().required("energy"), "watts"))
        .isCloseTo(200, CLOSELY);
  }

  @Test
  void anUnreadableMeterIsAGapAndTheModelStandsIn() throws IOException {
    node.zone("intel-rapl:0", "package-0", 100).spoil("class/powercap/intel-rapl:0/energy_uj");
    Sandbox.Outcome run = box.profile("--power-model 10:10", WORK);

    Totals totals = box.totals();
    JsonNode broken = totals.meters().get("package-0");
    assertThat(broken.has("joules")).isFalse();
    assertThat(Totals.number(broken, "gap_ns")).isPositive();
    assertThat(Totals.text(broken, "failure")).contains("energy_uj");
    long threads =
        box.shell("grep -c '^cpu[0-9]' /proc/stat")
            .out()
            .transform(text -> Long.parseLong(text.strip()));
    assertThat(Totals.real(totals.meters().get("cpu-model"), "modelled_watts"))
        .isCloseTo(10.0 * (double) threads, CLOSELY);
    assertThat(totals.meters().get("cpu-model").required("measured").booleanValue()).isFalse();
    assertThat(totals.json().findValues("joules")).isEmpty();
    assertThat(run.err())
        .contains("package-0  [no readings]", "step  [modelled]")
        .doesNotContain("J measured");
    assertThat(box.shell("kymo doctor").succeeded().out())
        .containsPattern("note +power +package-0: cannot read .*energy_uj");
  }

  @Test
  void aMeterThatVanishesLeavesAGapAndShowsLiveUntilThen() throws IOException {
    node.zone("intel-rapl:0", "package-0", 100);
    Sandbox.Running job =
        box.start(
            "kymo run --summary s.json -- "
                + box.app("init;for long 0;await gone;sleep 2000;end 0;finalize"));
    Sandbox.await(
        "live joules",
        () -> box.exists("s.json") && box.totals().json().at("/energy/joules").asDouble(0) > 100);
    assertThat(Totals.real(box.totals().meters().get("package-0"), "latest_watts"))
        .isCloseTo(100, Percentage.withPercentage(15));
    node.spoil("class/powercap/intel-rapl:0/energy_uj");
    box.write("gone", "");

    assertThat(job.finish().succeeded().err()).contains("[gap: ", "cannot read");
    JsonNode meter = box.totals().meters().get("package-0");
    assertDraws(meter, 100);
    assertThat(Totals.number(meter, "gap_ns")).isGreaterThan(1_900_000_000);
    assertThat(Totals.real(box.totals().kernel("long"), "watts")).isCloseTo(100, CLOSELY);
  }

  @Test
  void readsCrayCountersWithoutTheNodeOrAnUnusedGpu() {
    Map.of(
            "energy",
            900,
            "cpu_energy",
            200,
            "memory_energy",
            100,
            "accel0_energy",
            500,
            "capped_energy",
            900)
        .forEach(
            (name, watts) ->
                node.counter(
                    "cray/pm_counters/" + name,
                    us -> us / 100_000 * watts / 10 + " J " + us + " us\n"));
    box.profile(WORK);
    assertThat(box.totals().meters()).containsOnlyKeys("node", "cpu", "memory");
    assertThat(Totals.real(box.totals().json().required("energy"), "watts"))
        .isCloseTo(300, CLOSELY);
  }

  @ParameterizedTest
  @CsvSource({
    "CUDA_VISIBLE_DEVICES=0 LD_PRELOAD=$PWD/lib/libnvidia-ml.so.1, gpu-1, 300",
    "'CUDA_VISIBLE_DEVICES=0,0,0,GPU-bbbb VENDOR_FAULT=samples', gpu-1, 300",
    "'CUDA_VISIBLE_DEVICES=1,1,1,0 VENDOR_FAULT=samples,instant', gpu-0, 100"
  })
  void chargesOnlyTheGpuThatWasUsed(String variables, String gpu, double watts) {
    box.shell(
            with("libnvidia-ml.so.1")
                + variables
                + " kymo run --summary s.json -- "
                + box.app(GPU_WORK))
        .succeeded();
    Totals totals = box.totals();
    assertThat(totals.meters()).containsOnlyKeys(gpu, "cpu-model");
    assertDraws(totals.meters().get(gpu), watts);
    assertThat(Totals.real(totals.kernel("step"), "watts")).isCloseTo(watts, CLOSELY);
    assertThat(totals.kernel("step").has("modelled_joules")).isFalse();
    assertThat(Totals.real(totals.json().required("energy"), "joules"))
        .isEqualTo(Totals.real(totals.meters().get(gpu), "joules"));
  }

  @Test
  void aNodesMeterStandsInWithoutItsGpus() {
    node.file("class/hwmon/hwmon0/device/name", "power_meter")
        .file("class/hwmon/hwmon0/device/power1_average", 650_000_000);
    box.shell(
            with("libnvidia-ml.so.1")
                + "CUDA_VISIBLE_DEVICES=0,0,0,1 kymo run --summary s.json -- "
                + box.app("init;repeat 30;gpu step 100;done;finalize"))
        .succeeded();
    assertThat(box.totals().meters()).containsOnlyKeys("gpu-1", "rest-of-node");
    assertThat(Totals.real(box.totals().meters().get("rest-of-node"), "watts"))
        .isCloseTo(250, Percentage.withPercentage(10));
  }

  @Test
  void aBrokenDriverLeavesTheGpuAsAGap() {
    String broken = with("libnvidia-ml.so.1") + "VENDOR_FAULT=mismatch ";
    assertThat(
            box.shell(broken + "kymo run -- " + box.app("init;gpu step 100;finalize"))
                .succeeded()
                .err())
        .contains("no meter was found for this GPU");
    assertThat(box.shell(broken + "kymo doctor").succeeded().out())
        .contains("the library does not match the driver");
  }

  @Test
  void printsTheNodeInVariorumsLayout() {
    node.zone("intel-rapl:0", "package-0", 90)
        .zone("intel-rapl:0:0", "dram", 20)
        .zone("intel-rapl:1", "package-1", 60);
    box.shell(with("libnvidia-ml.so.1") + "KYMO_HOST=n1 kymo power --json --count 2 > p.jsonl")
        .succeeded();
    assertThat(box.events("p.jsonl"))
        .hasSize(2)
        .allSatisfy(
            line -> {
              assertThat(line.at("/n1/timestamp").longValue() / 1000)
                  .isCloseTo(System.currentTimeMillis(), Offset.offset(60_000L));
              assertThat(line.at("/n1/num_gpus_per_socket").intValue()).isEqualTo(1);
              Map.of(
                      "power_node_watts",
                      570,
                      "socket_0/power_cpu_watts",
                      90,
                      "socket_0/power_mem_watts",
                      20,
                      "socket_0/power_gpu_watts/GPU_0",
                      100,
                      "socket_1/power_cpu_watts",
                      60,
                      "socket_1/power_gpu_watts/GPU_1",
                      300)
                  .forEach(
                      (key, watts) ->
                          assertThat(line.at("/n1/" + key).doubleValue())
                              .as(key)
                              .isCloseTo(watts, Percentage.withPercentage(15)));
            });
    assertThat(box.shell("kymo power --every 200ms | head -2").out())
        .matches("time +package-0 +package-1 +dram-0\n.* W\n");
    assertThat(box.shell("kymo power --every 1ms").err()).contains("--every must be from 200ms");
    assertThat(box.shell("kymo power --power-model 5").err()).contains("IDLE:BUSY");
  }

  @Test
  void asksVariorumInAProcessThatItMayEnd() {
    String variorum = with("libvariorum.so");
    String readings = "(?s).*90.0 W +cpu-0 +Variorum.*20.0 W +mem-0 .*110 W +node \\[overlaps\\].*";
    assertThat(box.shell(variorum + "kymo power --every 1s --count 1").succeeded().out())
        .matches(readings);
    assertThat(box.shell(variorum + "VENDOR_FAULT=exit kymo power").succeeded().out())
        .contains("Variorum ended its process", "cpu-model");
    assertThat(
            box.shell(variorum.replace("vendors", "vendors-old") + "kymo power").succeeded().out())
        .matches(readings);
  }

  @Test
  void canBeSwitchedOff() {
    node.zone("intel-rapl:0", "package-0", 100);
    assertThat(box.profile("--power off", "init;kernel a;finalize").err()).doesNotContain("Energy");
    assertThat(box.totals().json().has("energy")).isFalse();
  }
}
