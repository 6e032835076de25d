package io.kymo.deployment;

import static io.kymo.deployment.Totals.number;
import static io.kymo.deployment.Totals.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs on several hosts, simulated by KYMO_HOST and the variables that Slurm sets. */
class NodesIT {
  /** Runs its arguments as two tasks on each host in $HOSTS, of a step that has $NODES nodes. */
  private static final String SRUN =
      """
      export SLURM_JOB_ID=77 SLURM_STEP_ID=${STEP:-0} SLURM_STEP_NUM_NODES=$NODES
      export SLURM_STEP_NUM_TASKS=$((2 * NODES)) SLURM_STEP_TASKS_PER_NODE="2(x$NODES)"
      export SLURM_NODEID=0 SLURM_PROCID=0 KYMO_HOST
      for KYMO_HOST in $HOSTS; do
        for task in 0 1; do "$@" & SLURM_PROCID=$((SLURM_PROCID + 1)); done
        SLURM_NODEID=$((SLURM_NODEID + 1))
      done
      wait
      """;

  @RegisterExtension final Sandbox box = new Sandbox();

  private Sandbox.Outcome launch(String commandLine) {
    box.write("srun", SRUN);
    String app = box.app("init; push r; repeat 100; kernel k; done; pop; finalize");
    return box.shell("export HOSTS='n1 n2 n3' NODES=3;" + commandLine.replace("APP", app))
        .succeeded();
  }

  private Totals mergeAsTold(Sandbox.Outcome run) {
    String command = run.err().replaceAll("(?s).*For the whole job: ([^\n]*).*", "$1");
    box.shell(command + " --summary all").succeeded();
    return box.totals("all");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "KYMO_HOST=n1 kymo run --summary s.json -- bash srun APP",
        "bash srun kymo run --summary s.json -- APP",
        "KYMO_SUMMARY=s.json KOKKOS_TOOLS_LIBS=$CONNECTOR bash srun APP"
      })
  void eachNodeWritesItsFilesAndOnePrints(String commandLine) {
    Sandbox.Outcome run = launch(commandLine);

    assertThat(run.reportHeadings())
        .singleElement()
        .asString()
        .contains("2 of 6 ranks on n1 (job 77.0)");
    assertThat(box.shell("ls s*.json").out().lines())
        .containsExactly("s.n1.json", "s.n2.json", "s.n3.json");
    Totals all = mergeAsTold(run);
    assertThat(all.counts()).isEqualTo(Map.of("k", 600L));
    assertThat(all.list("processes").stream().map(p -> text(p, "host") + ":" + number(p, "rank")))
        .containsExactly("n1:0", "n1:1", "n2:2", "n2:3", "n3:4", "n3:5");
  }

  @Test
  void withNoOptionsNoNodesFiguresAreLost() {
    Sandbox.Outcome run = launch("KYMO_HOST=login NODES=256 kymo run -- bash srun APP");

    assertThat(run.reportHeadings()).singleElement().asString().contains("2 of 512 ranks on n1");
    assertThat(mergeAsTold(run).counts()).isEqualTo(Map.of("k", 600L));
  }

  @Test
  void aLaterStepKeepsAnEarlierOnesFiles() {
    Sandbox.Outcome run =
        launch(
            "KYMO_HOST=n1 kymo run --record r.kymo -- sh -c 'bash srun APP; STEP=1 bash srun APP'");

    assertThat(mergeAsTold(run).counts()).isEqualTo(Map.of("k", 1200L));
  }

  @Test
  void aRanksSecondProgramKeepsTheFirstOnesFiles() {
    launch(
        "export HOSTS=n1 NODES=1 KYMO_SUMMARY=s.json KOKKOS_TOOLS_LIBS=$CONNECTOR; bash srun APP; bash srun APP; kymo report s.json s.2.json --summary all");

    assertThat(box.totals("all").counts()).isEqualTo(Map.of("k", 400L));
  }

  @Test
  void theMergeLeavesOutAnEarlierJobsFiles() {
    launch("bash srun kymo run --summary s.json -- APP");
    Sandbox.Outcome smaller =
        launch("STEP=1 HOSTS='n1 n2' NODES=2 bash srun kymo run --summary s.json -- APP");

    assertThat(mergeAsTold(smaller).counts()).isEqualTo(Map.of("k", 400L));
  }

  @Test
  void aProcessInSeveralFilesCountsOnce() {
    launch(
        "mkdir out; bash srun kymo run --summary out/s.json --record out/r.kymo --events out/e.jsonl -- APP");
    Sandbox.Outcome merged =
        box.shell("kymo report out out/s.n1.json --summary s.json").succeeded();

    assertThat(merged.out()).contains("6 of 6 ranks on n1, n2, n3");
    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 600L));
    assertThat(box.totals().events("received")).isEqualTo(6 * 202);
  }

  @Test
  void twoStepsOnOneNodeNeverMix() {
    Sandbox.Outcome run =
        launch(
            "export HOSTS=n1 NODES=1 KOKKOS_TOOLS_LIBS=$CONNECTOR; STEP=0 bash srun APP & STEP=1 bash srun APP; wait");

    assertThat(run.reportHeadings())
        .map(heading -> heading.replaceAll(".*, ", ""))
        .containsExactlyInAnyOrder(
            "2 of 2 ranks on n1 (job 77.0)", "2 of 2 ranks on n1 (job 77.1)");
  }

  @Test
  void aBatchScriptIsNotARankOfItsJob() {
    Sandbox.Outcome run =
        launch(
            "SLURM_JOB_ID=77 SLURM_PROCID=0 SLURM_NTASKS=512 SLURM_NNODES=4 kymo run --summary s.json -- APP");

    assertThat(run.reportHeadings()).singleElement().asString().contains("1 process");
    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 100L));
  }
}
