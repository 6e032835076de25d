package io.kymo.deployment;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/** Builds the example solver on real Kokkos: Debian's, or the one under KOKKOS_ROOT. */
final class Solver {
  private Solver() {}

  private static final Path EXAMPLES = Path.of("../examples").toAbsolutePath();
  private static final Set<Path> BUILT = new HashSet<>();

  static void assumeKokkos() {
    assumeTrue(
        System.getenv("KOKKOS_ROOT") != null
            || Files.exists(Path.of("/usr/include/trilinos/KokkosBlas1_dot.hpp")),
        "there is no Kokkos: run ./check, or set KOKKOS_ROOT");
  }

  /** Its command line. */
  static String serial(Sandbox box) {
    return builtWith(box, "c++", "");
  }

  static String withMpi(Sandbox box, String mpi) {
    return builtWith(box, "mpicxx." + mpi, "-DWITH_MPI");
  }

  private static String builtWith(Sandbox box, String compiler, String flags) {
    box.write("probe.cpp", flags.isEmpty() ? "" : "#include <mpi.h>");
    assumeTrue(
        box.shell(compiler + " -E probe.cpp").status() == 0,
        compiler + " or its headers are not installed");
    Path program = Path.of("target/cg-" + compiler).toAbsolutePath();
    if (BUILT.add(program)) {
      box.shell(
              "CXX=%s %s/kokkos-c++ -Werror %s %s/cg/cg.cpp -o %s"
                  .formatted(compiler, EXAMPLES, flags, EXAMPLES, program))
          .succeeded();
    }
    return "env OMP_NUM_THREADS=1 OMP_PROC_BIND=false " + program + " 60";
  }
}
