package io.kymo.deployment;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The help of the commands that the {@code kymo} script carries out without Java. */
final class ScriptCommands {
  private ScriptCommands() {}

  @Command(
      name = "run",
      header = "Run a command, report on stderr, and exit with its status.",
      customSynopsis = "kymo run [options] -- CMD [ARG...]",
      description = Options.VARIABLES,
      footerHeading = "%nExamples:%n",
      footer = {
        "  kymo run -- ./app input.txt",
        "  srun kymo run --summary s.json -- ./app",
        "  kymo run --record run.kymo -- mpirun -n 4 ./app"
      })
  static final class Run {
    @Mixin Options options = new Options();
  }

  @Command(
      name = "demo",
      header = "Run a bundled workload under Kymo; it needs no Kokkos.",
      customSynopsis = "kymo demo [options]",
      description = Options.VARIABLES)
  static final class Demo {
    @Mixin Options options = new Options();
  }

  @Command(name = "connector", header = "Print the library to name in KOKKOS_TOOLS_LIBS.")
  static final class Connector {}
}
