package io.kymo.deployment;

import static io.kymo.deployment.Totals.number;
import static io.kymo.deployment.Totals.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tuning loop, from the built library through a collector and back. */
class TuningIT {
  private static final String TUNED = Path.of("target/tuned").toAbsolutePath() + " ";
  private static final List<String> OPTIMA = List.of("9 12", "11 5");

  @RegisterExtension final Sandbox box = new Sandbox();

  private Sandbox.Outcome run(String options, String scenario) {
    return box.shell("kymo run --summary s.json " + options + " -- " + TUNED + scenario)
        .succeeded();
  }

  private static List<String> last(int count, Sandbox.Outcome run) {
    List<String> lines = run.out().lines().toList();
    return lines.subList(lines.size() - count, lines.size());
  }

  private List<String> states() {
    return box.totals().list("tuning").stream().map(row -> text(row, "state")).toList();
  }

  @Test
  void watchingOffersKokkosNoTuner() {
    assertThat(run("", "bowl 2").out()).isEqualTo("no tuner\n");
    Sandbox.Outcome run = box.shell("KOKKOS_TUNE_INTERNALS=1 kymo run -- " + TUNED + "bowl 2");
    assertThat(run.out()).isEqualTo("no tuner\n");
    assertThat(run.err()).contains("Kymo tunes only with --tune");
    assertThat(box.shell("KYMO_TUNE=0 KOKKOS_TOOLS_LIBS=$CONNECTOR " + TUNED + "bowl 2").out())
        .isEqualTo("no tuner\n");
    assertThat(box.shell("kymo run --tune -- env").out())
        .contains("KYMO_TUNE=time")
        .doesNotContain("KOKKOS_TUNE");
  }

  @ParameterizedTest
  @ValueSource(strings = {"kymo run --tune --", "KYMO_TUNE=time KOKKOS_TOOLS_LIBS=$CONNECTOR"})
  void findsEachSizesOptimumAndTheNextRunStartsThere(String attach) {
    Sandbox.Outcome first = box.shell(attach + " " + TUNED + "bowl 300").succeeded();
    assertThat(last(2, first)).isEqualTo(OPTIMA);
    assertThat(first.err()).containsPattern("tuned +\\d\\d.*0, 0 +11, 5 +x, y @ size=1024..1449");

    Sandbox.Outcome second = box.shell(attach + " " + TUNED + "bowl 100").succeeded();
    assertThat(second.out().lines().distinct()).isEqualTo(OPTIMA);
    assertThat(second.err()).containsPattern("saved +\\d\\d");
  }

  @Test
  void decisionsAreEventsThatAReplayKeeps() {
    run("--tune --events e.jsonl --record r.kymo", "bowl 300");
    Totals totals = box.totals();

    assertThat(totals.list("tuning"))
        .hasSize(2)
        .anySatisfy(
            row ->
                assertThat(Totals.real(row, "gain")).isCloseTo(1 - 1 / 23.5, Offset.offset(0.01)));
    EventSchema.assertValid(box.events("e.jsonl"));
    for (String source : List.of("r.kymo", "e.jsonl", "s.json")) {
      box.shell("kymo report --summary again.json " + source).succeeded();
      assertThat(box.totals("again.json")).as(source).isEqualTo(totals);
    }
  }

  @Test
  void everyAnswerIsALegalCandidate() {
    Sandbox.Outcome run = run("--tune", "kinds 300");
    assertThat(run.out().lines())
        .allMatch(
            line -> line.matches("(plain|fused|w{63}) (8|16|64|512) [1-4] 0\\.(?!0+ )\\d+ 77"));
    assertThat(last(1, run).get(0)).startsWith("fused 512 4 0.9");
  }

  @Test
  void anInnerProblemSettlesBeforeTheOuterIsJudged() {
    assertThat(last(1, run("--tune", "nested 400"))).containsExactly("1 14");
  }

  @Test
  void searchesAgainWhenTheChoiceDegrades() {
    Sandbox.Outcome run = run("--tune", "bowl 6000 drift");
    assertThat(run.out().lines().skip(2900).limit(100)).containsAll(OPTIMA);
    assertThat(last(100, run)).contains("2 12", "2 5").doesNotContainAnyElementsOf(OPTIMA);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "0x3000001"})
  void tunesKokkossTilesForEachWholeNameAndClaimsNoGain(String device) {
    Sandbox.Outcome run = run("--tune --timing launch", "tiles 1200 " + device);
    List<String[]> answers = run.out().lines().map(line -> line.split(" ")).toList();

    assertThat(answers)
        .noneMatch(
            answer -> Double.parseDouble(answer[0]) == 0 || Double.parseDouble(answer[1]) > 0.99);
    assertThat(box.totals().list("tuning")).hasSize(2).noneMatch(row -> row.has("gain"));
    assertThat(box.totals().list("tuning"))
        .allMatch(
            row ->
                text(row, "problem").endsWith("ka")
                    == Double.parseDouble(row.get("choice").get(0).stringValue()) < 0.5);
    assertThat(run.err())
        .contains("kymo: Kokkos's tile tuner is on", "! Kokkos's tile tuner is on");
    long trials =
        box.totals().list("tuning").stream().mapToLong(row -> number(row, "trials")).sum();
    assertThat(Long.parseLong(answers.get(1199)[2]))
        .as("fences")
        .isEqualTo(device.equals("0") ? 0 : 2 * trials);
  }

  @Test
  void ranksPoolTheirTrials() {
    run("--tune", "bowl 300");
    long alone = box.totals().list("tuning").stream().mapToLong(row -> number(row, "trials")).sum();
    box.shell(
            "rm -r state; kymo run --tune --summary s.json -- sh -c 'for r in 1 2 3 4; do "
                + TUNED
                + "bowl 300 slow >out$r & done; wait'")
        .succeeded();

    assertThat(box.shell("tail -qn2 out?").out().lines().distinct()).isEqualTo(OPTIMA);
    assertThat(box.totals().list("tuning")).hasSize(2);
    assertThat(box.totals().list("tuning").stream().mapToLong(row -> number(row, "trials")).sum())
        .isLessThan(3 * alone);
  }

  @Test
  void savedAppliesWhatThereIsAndSearchesNothing() {
    assertThat(run("--tune=saved", "bowl 50").out().lines().distinct()).containsExactly("0 0");
    assertThat(box.exists("state/kymo/tuning")).isFalse();
    run("--tune", "bowl 300");
    assertThat(run("--tune=saved", "bowl 2000 drift").out().lines().distinct()).isEqualTo(OPTIMA);
  }

  @Test
  void staleAndDamagedResultsAreDroppedWithAMessage() {
    run("--tune", "bowl 300");
    assertThat(run("--tune", "bowl 300 wide").err())
        .contains("was dropped: the program's candidates or defaults have changed");
    box.shell("for f in state/kymo/tuning/*/*/*1024*; do echo junk >$f; done").succeeded();
    assertThat(run("--tune", "bowl 300 wide").err()).containsOnlyOnce("was dropped: it is damaged");
    assertThat(states()).containsExactlyInAnyOrder("saved", "tuned");
  }

  @Test
  void shortRunsFinishOneSearchBetweenThem() {
    for (int runs = 0;
        runs < 12 && !(runs > 0 && states().equals(List.of("saved", "saved")));
        runs++) {
      run("--tune", "bowl 16");
    }
    assertThat(states()).containsExactly("saved", "saved");
  }

  @Test
  void aProgramThatReusesItsVariableIsHeldAgainstItsFirstDefault() {
    assertThat(last(1, run("--tune", "reused 300"))).containsExactly("12");
    assertThat(Totals.real(box.totals().only("tuning"), "gain"))
        .isCloseTo(1 - 1 / 145.0, Offset.offset(0.001));
    assertThat(last(1, run("--tune", "reused 300 maximize")))
        .as("the saved goal was another")
        .containsExactly("0");
  }

  @Test
  void withoutACollectorTheDefaultStands() {
    Sandbox.Running job = box.start("kymo run --tune -- " + TUNED + "bowl 5000 pause");
    box.awaitFile("paused");
    box.signalCollectors("STOP");
    box.write("resumed", "");
    Sandbox.await(
        "the program's end",
        () -> box.shell("pgrep -f '^[^ ]*/tuned bowl 5000 pause'").status() != 0);
    box.signalCollectors("CONT");
    assertThat(job.finish().succeeded().out().lines().skip(10).distinct()).containsExactly("0 0");
  }

  @Test
  void tunesARealProgramsVariableOrSaysThatItsKokkosCannot() {
    String examples = Path.of("../examples").toAbsolutePath().toString();
    Solver.assumeKokkos();
    box.shell(examples + "/kokkos-c++ " + examples + "/tuning/transpose.cpp -o transpose")
        .succeeded();
    Sandbox.Outcome run =
        box.shell("OMP_NUM_THREADS=1 kymo run --tune --summary s.json -- ./transpose 256 200")
            .succeeded();

    if (box.shell(
                "grep -q '^#define KOKKOS_ENABLE_TUNING' \"$KOKKOS_ROOT\"/include/KokkosCore_config.h")
            .status()
        == 0) {
      assertThat(text(box.totals().only("tuning"), "problem")).isEqualTo("block");
      assertThat(number(box.totals().only("tuning"), "trials")).isGreaterThan(3);
    } else {
      assertThat(run.err()).contains("probably built without Kokkos_ENABLE_TUNING");
    }
  }

  @Test
  void saysWhyNothingWasTuned() {
    assertThat(run("--tune", "silent 0").err())
        .contains("probably built without Kokkos_ENABLE_TUNING");
    assertThat(
            box.shell(
                    "KOKKOS_TOOLS_ARGS=--tune=time KOKKOS_TOOLS_LIBS=$CONNECTOR "
                        + TUNED
                        + "bowl 2")
                .err())
        .contains("not tuning: Kokkos looks for a tuner before");
  }
}
