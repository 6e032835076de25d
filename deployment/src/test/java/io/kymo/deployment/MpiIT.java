package io.kymo.deployment;

import static io.kymo.deployment.Totals.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real launchers around scripted ranks. */
class MpiIT {
  static final String OPEN_MPI =
      "export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self,vader"
          + " OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_oob_tcp_if_include=lo;";

  @RegisterExtension final Sandbox box = new Sandbox();

  @ParameterizedTest
  @ValueSource(strings = {"mpirun.openmpi", "mpirun.mpich -hosts 127.0.0.1"})
  void twoLaunchesAtOnceHaveACollectorEach(String mpirun) {
    box.assumeInstalled(mpirun.substring(0, (mpirun + " ").indexOf(' ')));
    List<Sandbox.Running> jobs =
        Stream.of("a", "b")
            .map(name -> box.app("init; kernel " + name + "; await go; finalize"))
            .map(
                app ->
                    box.start(
                        OPEN_MPI
                            + "export TMPDIR=$(mktemp -dp $PWD);"
                            + mpirun
                            + " -n 3 kymo run -- "
                            + app))
            .toList();
    Sandbox.await(
        "six ranks",
        () -> box.shell("find $KYMO_SHM -name '*.ring' -size +1M").out().lines().count() == 6);
    assertThat(box.collectors()).hasSize(2);
    assertThat(jobs.stream().flatMap(job -> job.process().descendants()))
        .noneMatch(process -> process.info().command().orElse("").endsWith("java"));
    box.write("go", "");

    assertThat(jobs.get(0).finish().succeeded().err())
        .containsOnlyOnce("3 of 3 ranks")
        .doesNotContain("for   b\n");
    assertThat(jobs.get(1).finish().succeeded().err())
        .containsOnlyOnce("3 of 3 ranks")
        .doesNotContain("for   a\n");
  }

  @Test
  void aCrashedRankEndsTheJobAndIsNamed() {
    box.assumeInstalled("mpirun.openmpi");
    String waits = box.app("init; for waiting 0; touch waiting; await never");
    String crashes = box.app("init; await waiting; for crashing 0; raise 9");
    Sandbox.Outcome run =
        box.shell(
            OPEN_MPI
                + "export KYMO_SUMMARY=s.json; mpirun.openmpi -n 1 kymo run "
                + waits
                + " : -n 1 kymo run "
                + crashes);
    Sandbox.await("the collector's end", () -> box.collectors().isEmpty());

    assertThat(run.status()).isEqualTo(137);
    assertThat(box.totals().list("processes"))
        .map(p -> text(p, "state"))
        .containsExactly("aborted", "aborted");
    assertThat(run.err() + box.shell("cat state/kymo/*").out())
        .contains("crashing (for)", "waiting (for)");
  }
}
