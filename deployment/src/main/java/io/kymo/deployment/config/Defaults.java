package io.kymo.deployment.config;

import io.kymo.events.plugin.Spelling;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The values of the options that have no flag: from their variables, or else the config file. */
public final class Defaults implements CommandLine.IDefaultValueProvider {
  /** Variables that are no option's. */
  private static final List<String> OTHER_VARIABLES =
      List.of(
          "KYMO_HOME", "KYMO_HOST", "KYMO_SHM", "KYMO_SYSFS", "KYMO_CUPTI", "KYMO_JAVA_OPTIONS");

  private final Map<String, String> variables;
  private final Map<String, Assignment> inFile = new HashMap<>();

  /**
   * Reads the config file, if the arguments or the variables name one.
   *
   * @param allOptions those that a file may hold, whether or not this command takes them
   */
  public Defaults(
      List<String> arguments, Map<String, String> variables, Supplier<CommandSpec> allOptions) {
    this.variables = variables;

    String file = variables.getOrDefault("KYMO_CONFIG", "");
    for (int i = 0; i < arguments.size(); i++) {
      if (arguments.get(i).startsWith(Assignment.CONFIG + "=")) {
        file = arguments.get(i).substring(Assignment.CONFIG.length() + 1);
      } else if (arguments.get(i).equals(Assignment.CONFIG) && i + 1 < arguments.size()) {
        file = arguments.get(i + 1);
      }
    }
    if (!file.isEmpty() && !arguments.contains("--help") && !arguments.contains("-h")) {
      ConfigFile.read(Path.of(file), allOptions.get())
          .forEach(assignment -> inFile.put(assignment.option().longestName(), assignment));
    }
  }

  public static Defaults of(CommandSpec command) {
    return (Defaults) command.defaultValueProvider();
  }

  public Optional<Assignment> inVariable(OptionSpec option) {
    String name = Assignment.variable(option);
    String value =
        option.usageHelp() || option.versionHelp() ? "" : variables.getOrDefault(name, "");
    return value.isEmpty() ? Optional.empty() : Optional.of(new Assignment(option, value, name));
  }

  public Optional<Assignment> inFile(OptionSpec option) {
    return Optional.ofNullable(inFile.get(option.longestName()));
  }

  public Optional<Assignment> find(OptionSpec option) {
    return inVariable(option).or(() -> inFile(option));
  }

  @Override
  public @Nullable String defaultValue(ArgSpec argument) {
    return argument instanceof OptionSpec option
        ? find(option).map(Assignment::value).orElse(null)
        : null;
  }

  /** A message for each variable that is nearly one of Kymo's. Others may be the user's own. */
  public List<String> misspeltVariables(CommandSpec options) {
    List<String> known = new ArrayList<>(OTHER_VARIABLES);
    options.options().forEach(option -> known.add(Assignment.variable(option)));
    List<String> bare = known.stream().map(name -> name.substring("KYMO_".length())).toList();
    List<String> messages = new ArrayList<>();
    for (String name : new TreeSet<>(variables.keySet())) {
      if (name.startsWith("KYMO_")
          && !known.contains(name)
          && !name.matches("KYMO_(ROOT|RUN_.*)")) {
        Spelling.nearest(name.substring("KYMO_".length()), bare)
            .ifPresent(
                meant -> messages.add(name + " sets nothing. Did you mean KYMO_" + meant + "?"));
      }
    }
    return messages;
  }
}
