package io.kymo.deployment;

import io.kymo.deployment.config.Defaults;
import io.kymo.events.plugin.Settings;
import io.kymo.events.plugin.Spelling;
import io.kymo.processors.power.meters.CpuModel;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Makes a command line that also reads variables and the config file, and explains its errors. */
final class OptionParser {
  private OptionParser() {}

  /** Every option that a config file or a program's arguments may set. */
  static CommandSpec allOptions() {
    return CommandSpec.forAnnotatedObject(new Options());
  }

  static CommandLine of(CommandLine line, List<String> arguments, Map<String, String> variables) {
    return line.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setUsageHelpLongOptionsMaxWidth(28)
        .registerConverter(Pattern.class, OptionParser::pattern)
        .registerConverter(Duration.class, explained(Settings::parseDuration))
        .registerConverter(CpuModel.class, explained(CpuModel::parse))
        .registerConverter(TimingBudget.class, explained(TimingBudget::parse))
        .setDefaultValueProvider(new Defaults(arguments, variables, OptionParser::allOptions));
  }

  private static <T> CommandLine.ITypeConverter<T> explained(Function<String, T> parse) {
    return text -> {
      try {
        return parse.apply(text);
      } catch (IllegalArgumentException e) {
        throw new CommandLine.TypeConversionException(e.getMessage());
      }
    };
  }

  private static Pattern pattern(String text) {
    try {
      return Pattern.compile(text);
    } catch (PatternSyntaxException e) {
      throw new CommandLine.TypeConversionException(
          "'" + text + "' is not a regular expression: " + e.getDescription());
    }
  }

  /** A parse error in one line, with its place and the spelling that may be meant. */
  static String explain(ParameterException error) {
    String text = describe(error);
    return text
        + (text.endsWith("?") ? " See " : ". See ")
        + error.getCommandLine().getCommandSpec().qualifiedName()
        + " --help.";
  }

  static String describe(ParameterException error) {
    String text = Messages.oneLine(String.valueOf(error.getMessage()));
    CommandSpec command = error.getCommandLine().getCommandSpec();
    Optional<String> meant = Optional.empty();
    if (error instanceof UnmatchedArgumentException unknown) {
      Set<String> known =
          unknown.isUnknownOption()
              ? command.optionsMap().keySet()
              : command.subcommands().keySet();
      meant =
          Spelling.nearest(unknown.getUnmatched().get(0).replaceFirst("=.*", ""), known)
              .or(
                  () ->
                      unknown.getSuggestions().stream()
                          .filter(s -> unknown.isUnknownOption())
                          .findFirst());
    } else if (error.getArgSpec() instanceof OptionSpec option && error.getValue() != null) {
      String value = error.getValue();
      Object[] choices = option.auxiliaryTypes()[0].getEnumConstants();
      if (choices != null) {
        List<String> names =
            Stream.of(choices).map(c -> c.toString().toLowerCase(Locale.ROOT)).toList();
        text =
            "%s takes %s, not '%s'"
                .formatted(option.longestName(), String.join(", ", names), Messages.oneLine(value));
        meant = Spelling.nearest(value, names);
      }
      text +=
          Defaults.of(command)
              .find(option)
              .filter(
                  set ->
                      set.value().equals(value) || List.of(set.value().split(",")).contains(value))
              .map(set -> " (from " + Messages.oneLine(set.place()) + ")")
              .orElse("");
    }
    return text + meant.map(word -> ". Did you mean " + word + "?").orElse("");
  }
}
