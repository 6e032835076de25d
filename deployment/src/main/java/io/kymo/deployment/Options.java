package io.kymo.deployment;

import io.kymo.emitter.Overflow;
import io.kymo.emitter.TimingPolicy;
import io.kymo.events.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The options that every command shares. Each has a variable, which its flag overrides. */
final class Options {
  static final String VARIABLES =
      "%nEach option has a variable: --filter-name is KYMO_FILTER_NAME.%n";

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
      paramLabel = "auto|fence|launch",
      description = "On GPUs: fence around kernels (auto, fence), or time only their launch.")
  @Nullable TimingPolicy timing;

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
      description = "Keep only these of for, reduce, scan, fence, copy, region, section.")
  List<Kind> filterKinds = new ArrayList<>();

  @Option(
      names = "--filter-region",
      paramLabel = "REGEX",
      description = "Keep only work whose region path (outer/inner) has a match.")
  @Nullable Pattern filterRegion;

  @Mixin KafkaOptions kafka = new KafkaOptions();

  /** The options that were set, as variables; filled in by {@link #parse}. */
  final Map<String, String> environment = new LinkedHashMap<>();

  static CommandLine configure(CommandLine command) {
    return command
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setUsageHelpLongOptionsMaxWidth(28)
        .registerConverter(Pattern.class, Options::pattern)
        .registerConverter(Duration.class, Options::duration)
        .setDefaultValueProvider(
            argument -> argument instanceof OptionSpec option ? valueOfVariable(option) : null);
  }

  private static Duration duration(String text) {
    if (!text.matches("\\d{1,6}[smhd]")) {
      throw new CommandLine.TypeConversionException(
          "'" + text + "' is not a time such as 90s, 30m, 12h or 3d");
    }
    return Duration.parse((text.endsWith("d") ? "P" : "PT") + text);
  }

  private static Pattern pattern(String text) {
    try {
      return Pattern.compile(text);
    } catch (PatternSyntaxException e) {
      throw new CommandLine.TypeConversionException(
          "'" + text + "' is not a regular expression: " + e.getDescription());
    }
  }

  /**
   * The options of a collector that a job started: those of {@code kymo run}, and the variables.
   */
  static Options parse(String[] arguments) {
    Options options = new Options();
    CommandLine command = configure(new CommandLine(options)).setCommandName("kymo run");
    command.parseArgs(arguments);
    options.checkForCollector();
    for (OptionSpec option : command.getCommandSpec().options()) {
      Object value = option.getValue();
      // Paths become absolute, since the ranks may run in another folder.
      String text =
          value instanceof Path path
              ? path.toAbsolutePath().toString()
              : String.join(
                  option.splitRegex().isEmpty() ? "\n" : ",", option.originalStringValues());
      if (!text.isEmpty()) {
        options.environment.put(variable(option), text);
      }
    }
    // A `kymo run` inside this one, with options of its own, must not write the same files.
    options.environment.put("KYMO_RUN_OPTIONS", String.join(" ", options.environment.keySet()));
    return options;
  }

  private static String variable(OptionSpec option) {
    return "KYMO_" + option.longestName().substring(2).replace('-', '_').toUpperCase(Locale.ROOT);
  }

  private static @Nullable String valueOfVariable(OptionSpec option) {
    String value =
        option.usageHelp() || option.versionHelp() ? null : System.getenv(variable(option));
    return value == null || value.isEmpty() ? null : value;
  }

  /** A parse error in one line, with the variable or the spelling that may be meant. */
  static String explain(ParameterException error) {
    String text = Messages.oneLine(String.valueOf(error.getMessage()));
    if (error instanceof UnmatchedArgumentException unknown
        && unknown.isUnknownOption()
        && !unknown.getSuggestions().isEmpty()) {
      text += ". Did you mean " + unknown.getSuggestions().get(0) + "?";
    } else if (error.getArgSpec() instanceof OptionSpec option
        && Objects.equals(error.getValue(), valueOfVariable(option))
        && error.getValue() != null) {
      text += " (from " + variable(option) + ")";
    }
    return text
        + (text.endsWith("?") ? " See " : ". See ")
        + error.getCommandLine().getCommandSpec().qualifiedName()
        + " --help.";
  }

  /** A variable that is still set from a run would make a report replace that run's file. */
  void protectFilesNamedByVariables(CommandSpec command) {
    for (OptionSpec option : command.options()) {
      if (option.getValue() instanceof Path path
          && outputs().paths().contains(path)
          && Files.isRegularFile(path)
          && !command.commandLine().getParseResult().hasMatchedOption(option)) {
        throw new UsageException(
            "%s would replace %s. Unset it, or say so with %s."
                .formatted(variable(option), path, option.longestName()));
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
    return filters() || record != null || events != null;
  }
}
