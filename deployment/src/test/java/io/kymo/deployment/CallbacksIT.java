package io.kymo.deployment;

import static io.kymo.deployment.Totals.number;
import static io.kymo.deployment.Totals.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Every callback, from the built library to the files. */
class CallbacksIT {
  static final String EVERY_CALLBACK =
      """
      init; args app --fast; meta Kokkos%20Version 4.6.1
      push outer; alloc Host a 0xffff800000000010 4096; alloc Cuda b 0x20 100
        for axpy 0; sleep 20; end 0
        push inner
          reduce dot 0; fence waiting 1; sleep 10; end-fence 1; end-reduce 0
          scan prefix 0; end-scan 0
        pop
        copy Host a Host c 4096; for memcpy 0; sleep 10; end 0; end-copy
        create io 0; start 0; sleep 10; stop 0; start 0; stop 0; destroy 0
        mark halfway; sync dual 0x30 1; modify dual 0x30 0; free Host a 0xffff800000000010 4096
      pop; tell; finalize
      """;

  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void everyCallbackIsCountedAndTimed() {
    Sandbox.Outcome run = box.profile(EVERY_CALLBACK);
    Totals totals = box.totals();

    assertThat(totals.events("received")).isEqualTo(run.told("emitted"));
    assertThat(totals.events("dropped") + totals.events("unmatched")).isZero();
    assertThat(totals.state()).isEqualTo("finished");
    assertThat(totals.list("kernels"))
        .extracting(row -> text(row, "name"), row -> text(row, "kind"), row -> text(row, "timing"))
        .containsExactlyInAnyOrder(
            tuple("axpy", "for", "host"),
            tuple("dot", "reduce", "host"),
            tuple("prefix", "scan", "host"),
            tuple("memcpy", "for", "host"));
    assertThat(number(totals.kernel("axpy"), "total_ns")).isGreaterThanOrEqualTo(19_900_000);
    assertThat(number(totals.only("sections"), "count")).isEqualTo(2);
    assertThat(text(totals.only("fences"), "name")).isEqualTo("waiting");
    assertThat(number(totals.only("deep_copies"), "bytes")).isEqualTo(4096);
    assertThat(totals.list("memory"))
        .extracting(
            s -> text(s, "space"), s -> number(s, "peak_bytes"), s -> number(s, "live_bytes"))
        .containsExactly(tuple("Cuda", 100L, 100L), tuple("Host", 4096L, 0L));
    assertThat(totals.only("processes").get("metadata").toString())
        .isEqualTo("{\"Kokkos Version\":\"4.6.1\",\"Tool Arguments\":\"app --fast\"}");
    box.awaitNothingLeft();
  }

  @Test
  void selfTimesAddUpToTheOutermostRegion() {
    box.profile("--events e.jsonl", EVERY_CALLBACK);
    long selfNs = box.events("e.jsonl").stream().mapToLong(e -> e.path("self_ns").asLong(0)).sum();

    assertThat(selfNs).isEqualTo(number(box.totals().region("outer"), "total_ns"));
    assertThat(number(box.totals().only("fences"), "self_ns")).as("inside a kernel").isZero();
  }

  @Test
  void eventsFollowTheirSchemaAndKeepTheirDetails() {
    box.profile("--events e.jsonl --filter-exclude none", "init; pop;" + EVERY_CALLBACK);
    List<JsonNode> events = box.events("e.jsonl");

    EventSchema.assertValid(events);
    assertThat(
            EventSchema.accepts(
                JsonMapper.shared()
                    .readTree(events.get(0).toString().replace("process_started", "kernel"))))
        .isFalse();
    assertThat(events.stream().map(event -> text(event, "type")).distinct())
        .containsExactlyInAnyOrder(
            ("process_started notice unmatched metadata allocation kernel fence region deep_copy"
                    + " section mark dual_view deallocation tick process_ended timing_window memory_window power_sample energy_window")
                .split(" "));
    assertThat(box.read("e.jsonl"))
        .contains("\"address\":\"0xffff800000000010\"")
        .contains("\"name\":\"dot\",\"regions\":[\"outer\",\"inner\"]")
        .contains(
            "\"from_space\":\"Host\",\"from_label\":\"a\",\"to_space\":\"Host\",\"to_label\":\"c\"")
        .contains("\"action\":\"sync\",\"label\":\"dual\",\"address\":\"0x30\",\"on_device\":true");
  }

  @Test
  void cycleCounterTimeAgreesWithTheClock() {
    // The sleeps give lower bounds; each kernel lies inside the process's own lifetime.
    box.profile("init; repeat 40; for nap 0; sleep 7; end 0; done; finalize");
    Totals totals = box.totals();

    assertThat(number(totals.kernel("nap"), "min_ns")).isGreaterThanOrEqualTo(6_990_000);
    assertThat(number(totals.kernel("nap"), "total_ns"))
        .isLessThan(number(totals.json(), "wall_ns"));
  }

  @Test
  void synchronousBackendsAreNeverFenced() {
    Sandbox.Outcome run =
        box.profile(
            "init; kernel serial 1; kernel openmp 0x1000001; kernel threads 0x6000001;"
                + "copy Host a HBW b 8; end-copy; tell; finalize");

    assertThat(run.told("fences") + run.told("global")).isZero();
    assertThat(box.totals().list("kernels"))
        .hasSize(3)
        .allMatch(row -> text(row, "timing").equals("host"));
  }

  @Test
  void anAsynchronousKernelIsTimedBetweenFencesThatAreNotTheApplications() {
    Sandbox.Outcome run =
        box.profile(
            "--timing fence --events e.jsonl",
            "init; gpu slow 50; kernel old-id 0x40001; copy Cuda a Host b 8; end-copy; tell; finalize");
    Totals totals = box.totals();

    assertThat(run.told("fences")).isEqualTo(6);
    assertThat(text(totals.kernel("slow"), "timing")).isEqualTo("fenced");
    assertThat(text(totals.kernel("old-id"), "timing"))
        .as("Kokkos 3.6.00's Cuda")
        .isEqualTo("fenced");
    assertThat(text(totals.only("deep_copies"), "timing")).isEqualTo("fenced");
    assertThat(number(totals.kernel("slow"), "total_ns")).isGreaterThanOrEqualTo(49_900_000);
    assertThat(totals.list("fences")).isEmpty();
    assertThat(box.read("e.jsonl")).contains("{\"backend\":\"cuda\",\"index\":3,\"instance\":5}");
  }

  @ParameterizedTest
  @CsvSource({
    "--timing launch, init; gpu k 1",
    "--timing auto, init without-fence; gpu k 1",
    "--timing fence, init; for outer 0; gpu k 1; end 0",
    "--timing sampled, init; for outer 0; gpu k 1; end 0"
  })
  void aKernelThatCannotBeFencedIsLabelledLaunch(String options, String script) {
    Sandbox.Outcome run = box.profile(options, script + "; tell; finalize");

    assertThat(run.told("fences")).isZero();
    assertThat(text(box.totals().kernel("k"), "timing")).isEqualTo("launch");
    assertThat(run.err()).contains("launch: only the time to submit");
  }

  @Test
  void aHostKernelThatStartsMeanwhileCancelsTheClosingFence() {
    Sandbox.Outcome run =
        box.profile(
            "--timing fence",
            "init; launch k 0; thread; for host 1; done; join; end 0; tell; finalize");

    assertThat(run.told("fences")).isEqualTo(1);
    assertThat(text(box.totals().kernel("k"), "timing")).isEqualTo("launch");
  }

  @Test
  void fencingResumesAfterAHostKernelHasThrown() {
    box.profile("--timing fence", "init; push r; for thrower 0; pop; gpu k 1; finalize");

    assertThat(text(box.totals().kernel("k"), "timing")).isEqualTo("fenced");
  }

  @Test
  void helpGoesToStderrWithNoReport() {
    Sandbox.Outcome run =
        box.shell("KOKKOS_TOOLS_LIBS=$CONNECTOR " + box.app("init; help app; finalize"))
            .succeeded();

    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains("KYMO_SUMMARY").doesNotContain("Kymo: ");
  }

  @Test
  void theLibraryNeedsOnlyGlibcAndExportsOnlyItsInterface() {
    box.assumeInstalled("readelf");

    assertThat(box.shell("readelf -d $CONNECTOR | grep -o 'NEEDED.*'").out().lines())
        .isNotEmpty()
        .allMatch(line -> line.matches(".*\\[lib(c|dl|pthread)\\.so.*"));
    assertThat(box.shell("nm -D --defined-only $CONNECTOR").out().lines())
        .allMatch(line -> line.matches(".* (T kymo_|[Wi] kokkosp_).*"))
        .filteredOn(line -> line.contains("kokkosp_"))
        .hasSize(34);
  }
}
