package io.kymo.deployment;

import io.kymo.deployment.config.ConfigException;
import io.kymo.deployment.plugins.Plugins;
import io.kymo.events.codec.Labels;
import io.kymo.events.plugin.Plugin;
import io.kymo.sinks.files.OutputFile;
import io.kymo.sinks.kafka.KafkaFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "doctor",
    header = "Say what works on this machine, and how to mend what does not.",
    customSynopsis = "kymo doctor [options] [PROGRAM]",
    description =
        "It checks the options too, as kymo run would take them. It exits with 1 if a check fails.",
    footerHeading = "%nExamples:%n",
    footer = {"  srun kymo doctor ./app", "  kymo doctor --config site.toml"})
final class DoctorCommand implements Callable<Integer> {
  @Mixin Options options = new Options();

  @Parameters(
      arity = "0..1",
      paramLabel = "PROGRAM",
      description = "Check that it can load a tool. It is not run.")
  @Nullable Path program;

  private boolean failed;

  /** Returns what it found, or throws what is wrong. */
  private interface Check {
    Finding run() throws IOException, InterruptedException;
  }

  @Override
  public Integer call() throws InterruptedException {
    show("Java", MachineChecks::java);
    show("shared memory", MachineChecks::sharedMemory);
    show("clock", MachineChecks::clock);
    show("saved reports", MachineChecks::stateFolder);
    show("trial run", () -> MachineChecks.trialRun(List.of()));
    show("GPU times", MachineChecks::gpuTimes);
    showMeters();
    show("options", this::checkOptions);
    if (!options.plugins.processors.isEmpty() || !options.plugins.sinks.isEmpty()) {
      show("your code", this::checkPlugins);
    }
    if (!options.plugins.tools.isEmpty()) {
      show("other tools", () -> MachineChecks.trialRun(options.plugins.tools));
    }
    if (options.kafka.cluster.isSet()) {
      show("Kafka", () -> Finding.ok(options.kafka.cluster.cluster().probe()));
    }
    Path named = program;
    if (named != null) {
      show("program", () -> ProgramCheck.run(named));
    }
    return failed ? Kymo.EXIT_FAILED : 0;
  }

  private void showMeters() throws InterruptedException {
    if (options.power.isOn()) {
      for (Finding finding : MeterChecks.run(options.power.search())) {
        show("power", () -> finding);
      }
    }
  }

  private Finding checkOptions() {
    options.checkForCollector();
    List<String> misspelt = options.misspeltVariables();
    Set<String> set = options.variables().keySet();
    return misspelt.isEmpty()
        ? Finding.ok(set.isEmpty() ? "none is set" : "valid: " + String.join(", ", set))
        : Finding.failed(String.join("\n", misspelt));
  }

  private Finding checkPlugins() {
    Plugins plugins = options.plugins.load();
    return Finding.ok(
        Stream.<Plugin>concat(plugins.processors().stream(), plugins.sinks().stream())
            .map(plugin -> plugin.name() + " (" + Labels.of(plugin.delivery()) + ")")
            .collect(Collectors.joining(", ")));
  }

  private void show(String subject, Check check) throws InterruptedException {
    Finding finding;
    try {
      finding = check.run();
    } catch (IOException e) {
      finding = Finding.failed(OutputFile.reason(e));
    } catch (UsageException | ConfigException | KafkaFailure e) {
      finding = Finding.failed(String.valueOf(e.getMessage()));
    }
    failed |= finding.verdict().equals(Finding.FAILED);
    System.out.printf(
        "%-5s %-14s %s%n",
        finding.verdict(),
        subject,
        finding
            .text()
            .lines()
            .map(Messages::oneLine)
            .collect(Collectors.joining("\n" + " ".repeat(21))));
  }
}
