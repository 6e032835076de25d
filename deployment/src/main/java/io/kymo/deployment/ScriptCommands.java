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
        "  kymo run --record run.kymo -- mpirun -n 4 ./app",
        "  kymo run --processor 'SlowKernels.java(over=5ms)' -- ./app",
        "  kymo run --tool libkp_space_time_stack.so -- ./app"
      })
  static final class Run {
    @Mixin Options options = new Options();
  }

  @Command(
      name = "demo",
      header = "Run a bundled workload under Kymo; it needs no Kokkos.",
      customSynopsis = "kymo demo [options]",
      description = Options.VARIABLES,
      footerHeading = "%nExamples:%n",
      footer = {"  kymo demo --record run.kymo"})
  static final class Demo {
    @Mixin Options options = new Options();
  }

  @Command(
      name = "connector",
      header = "Print the library to name in KOKKOS_TOOLS_LIBS.",
      footerHeading = "%nExamples:%n",
      footer = {
        "  KOKKOS_TOOLS_LIBS=$(kymo connector) ./app",
        "  KOKKOS_PROFILE_LIBRARY=$(kymo connector) ./app  # before Kokkos 3.7"
      })
  static final class Connector {}

  /** The build saves this help, for the connector to print on --kokkos-tools-help. */
  @Command(
      name = "tool-arguments",
      hidden = true,
      customSynopsis = "PROGRAM --kokkos-tools-args=\"[options]\"",
      description = {Options.VARIABLES + "These arguments win over all of those.%n"},
      footerHeading = "%nExamples:%n",
      footer = {
        "  ./app --kokkos-tools-args=\"--summary s.json --overflow drop\"",
        "  ./app --kokkos-tools-args=\"timer,kafka(broker=localhost:9092)\"",
        "  KYMO_SUMMARY=s.json ./app"
      })
  static final class ToolHelp {
    @Mixin Options options = new Options();
  }
}
