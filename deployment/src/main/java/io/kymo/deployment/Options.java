package io.kymo.deployment;

import io.kymo.deployment.config.Assignment;
import io.kymo.deployment.config.Defaults;
import io.kymo.emitter.Overflow;
import io.kymo.emitter.TimingPolicy;
import io.kymo.events.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that every command shares. Each has a variable, which its flag overrides. */
final class Options {
  static final String VARIABLES =
      "%nEach option has a variable: --filter-name is KYMO_FILTER_NAME. A flag wins over a variable, and that over the config file.%n";

  @Option(
      names = "--summary",
      paramLabel = "F.json",
      description = "Write the totals; a live run checkpoints them every 3 s.")
  @Nullable Path summary;

  @Option(
      names = "--record",
      paramLabel = "F.kymo",
      description = "Write every event, packed, for kymo report.")
  @Nullable Path record;

  @Option(
      names = "--events",
      paramLabel = "F.jsonl",
      description = "Write every event as a line of JSON.")
  @Nullable Path events;

  @Option(names = "--csv", paramLabel = "F", description = "Write the table of times.")
  @Nullable Path csv;

  @Option(
      names = "--overflow",
      paramLabel = "block|drop",
      description = "When the ring is full: wait (default), or drop and count.")
  @Nullable Overflow overflow;

  @Option(
      names = "--timing",
      paramLabel = "auto|sampled|fence|launch",
      description =
          "On GPUs: device times, else sampled (auto); fence some launches, all, or none.")
  @Nullable TimingPolicy timing;

  @Option(
      names = "--timing-budget",
      paramLabel = "PERCENT",
      description = "What sampled timing may cost the job, past first launches (default: 1).")
  @Nullable TimingBudget timingBudget;

  @Option(
      names = "--tune",
      arity = "0..1",
      fallbackValue = "time",
      paramLabel = "time|saved|off",
      description = "Answer Kokkos's tuning requests: search, or only apply saved results.")
  JobTuning.@Nullable Mode tune;

  @Option(
      names = "--filter-name",
      paramLabel = "REGEX",
      description = "Keep only work whose name has a match.")
  @Nullable Pattern filterName;

  @Option(
      names = "--filter-exclude",
      paramLabel = "REGEX",
      description = "Leave out work whose name has a match.")
  @Nullable Pattern filterExclude;

  @Option(
      names = "--filter-kind",
      paramLabel = "KIND",
      split = ",",
      description = "Keep only these of for, reduce, scan, native, fence, copy, region, section.")
  List<Kind> filterKinds = new ArrayList<>();

  @Option(
      names = "--filter-region",
      paramLabel = "REGEX",
      description = "Keep only work whose region path (outer/inner) has a match.")
  @Nullable Pattern filterRegion;

  @Mixin PluginOptions plugins = new PluginOptions();

  @Mixin PowerOptions power = new PowerOptions();
  @Mixin KafkaOptions kafka = new KafkaOptions();

  @Mixin ConfigOption config = new ConfigOption();

  @Spec private @Nullable CommandSpec spec;

  /** The options of a collector that a job started: flags, over variables, over a config file. */
  static Options parse(List<String> arguments, Map<String, String> variables) {
    Options options = new Options();
    OptionParser.of(new CommandLine(options), arguments, variables)
        .setCommandName("kymo run")
        .parseArgs(arguments.toArray(String[]::new));
    return options;
  }

  private CommandLine command() {
    return Objects.requireNonNull(spec).commandLine();
  }

  private Defaults defaults() {
    return Defaults.of(command().getCommandSpec());
  }

  boolean isTyped(String option) {
    return command().getParseResult().hasMatchedOption(option);
  }

  /** Those that are set, as variables: that is how they reach other nodes. */
  Map<String, String> variables() {
    Map<String, String> variables = new LinkedHashMap<>();
    for (OptionSpec option : spec == null ? List.<OptionSpec>of() : spec.options()) {
      // Properties add up. Those in a file may be secret, and other nodes read the file anyway.
      boolean addsUp = option.longestName().equals(Assignment.KAFKA_PROPERTY);
      boolean typed = isTyped(option.longestName());
      List<String> values = new ArrayList<>();
      if (addsUp || !typed) {
        (addsUp ? defaults().inVariable(option) : defaults().find(option))
            .ifPresent(set -> values.add(set.value()));
      }
      if (typed) {
        values.addAll(option.originalStringValues());
      }
      String text = String.join(Assignment.separator(option), values);
      if (!text.isEmpty()) {
        Assignment set = new Assignment(option, text, option.longestName());
        variables.put(Assignment.variable(option), set.resolvedIn(Path.of("")).value());
      }
    }
    return variables;
  }

  List<String> misspeltVariables() {
    return defaults().misspeltVariables(command().getCommandSpec());
  }

  /** A variable that is still set from a run would make a report replace that run's file. */
  void protectFilesNamedByVariables() {
    for (OptionSpec option : command().getCommandSpec().options()) {
      if (option.getValue() instanceof Path path
          && outputs().paths().contains(path)
          && Files.isRegularFile(path)
          && !isTyped(option.longestName())) {
        boolean inVariable = defaults().inVariable(option).isPresent();
        if (inVariable || !isTyped(Assignment.CONFIG)) {
          throw new UsageException(
              "%s would replace %s. Unset it, or say so with %s."
                  .formatted(
                      inVariable ? Assignment.variable(option) : "KYMO_CONFIG",
                      path,
                      option.longestName()));
        }
      }
    }
  }

  void checkForCollector() {
    if (outputs().usesOwnDescriptor()) {
      throw new UsageException(
          "the collector shares no descriptor with the job; name a file or a named pipe");
    }
    outputs().check(List.of());
    kafka.check();
    variables(); // refuses what could not be passed on
  }

  /** For options that hold one value of a program's arguments. */
  void checkAlone() {
    kafka.cluster.stated();
    checkForCollector();
  }

  Outputs outputs() {
    return new Outputs(summary, record, events, csv);
  }

  boolean filters() {
    return filterName != null
        || filterExclude != null
        || filterRegion != null
        || !filterKinds.isEmpty();
  }

  boolean needsEvents() {
    return filters() || record != null || events != null || !plugins.load().isEmpty();
  }
}
