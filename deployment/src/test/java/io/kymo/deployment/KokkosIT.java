package io.kymo.deployment;

import static io.kymo.deployment.Totals.number;
import static io.kymo.deployment.Totals.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The example solver on real Kokkos. */
class KokkosIT {
  @RegisterExtension final Sandbox box = new Sandbox();

  @BeforeEach
  void requireKokkos() {
    Solver.assumeKokkos();
  }

  private static long iterations(Sandbox.Outcome run) {
    return Pattern.compile("(\\d+) iterations")
        .matcher(run.out())
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)))
        .sum();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "kymo run --summary s.json --",
        "KYMO_SUMMARY=s.json KOKKOS_PROFILE_LIBRARY=$(kymo connector)"
      })
  void anUnmodifiedProgramIsTimedExactly(String attach) {
    String solver = Solver.serial(box);
    Sandbox.Outcome run = box.shell(attach + " " + solver).succeeded();
    Totals totals = box.totals();

    assertThat(run.out()).isEqualTo(box.shell(solver).succeeded().out());
    assertThat(totals.counts())
        .containsEntry("step and measure", iterations(run))
        .containsEntry("assemble", 1L);
    assertThat(totals.regionCounts()).containsEntry("solve/iteration", iterations(run));
    assertThat(totals.events("dropped") + totals.events("unmatched")).isZero();
    assertThat(totals.open()).isEmpty();
    assertThat(totals.only("memory").get("largest_at_peak").toString())
        .contains("{\"label\":\"values\",\"bytes\":" + 8 * (5 * 60 * 60 - 4 * 60) + "}");
    assertThat(totals.list("fences")).noneMatch(row -> text(row, "name").contains("Tool"));
    assertThat(run.err()).contains("FillSource<double>");
  }

  @ParameterizedTest
  @CsvSource({
    "openmpi, kymo run --summary s.json -- MPIRUN APP",
    "openmpi, MPIRUN kymo run --summary s.json -- APP",
    "openmpi, KYMO_SUMMARY=s.json KOKKOS_PROFILE_LIBRARY=$CONNECTOR MPIRUN APP",
    "mpich, MPIRUN kymo run --summary s.json -- APP"
  })
  void fourRanksShareOneCollectorAndOneReport(String mpi, String commandLine) {
    box.assumeInstalled("mpirun." + mpi);
    String mpirun = "mpirun." + mpi + " -n 4" + (mpi.equals("mpich") ? " -hosts 127.0.0.1" : "");
    String app = Solver.withMpi(box, mpi);
    Sandbox.Outcome run =
        box.shell(MpiIT.OPEN_MPI + commandLine.replace("MPIRUN", mpirun).replace("APP", app))
            .succeeded();
    Totals totals = box.totals();

    assertThat(run.reportHeadings()).singleElement().asString().contains("4 of 4 ranks");
    assertThat(totals.list("processes"))
        .map(p -> number(p, "rank"))
        .containsExactly(0L, 1L, 2L, 3L);
    assertThat(totals.counts()).containsEntry("step and measure", iterations(run));
    box.awaitNothingLeft();
  }
}
