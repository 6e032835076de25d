package io.kymo.deployment.config;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * A value for an option.
 *
 * @param place where the user wrote it, for messages
 */
public record Assignment(OptionSpec option, String value, String place) {
  public static final String CONFIG = "--config";
  public static final String PROCESSOR = "--processor";
  public static final String SINK = "--sink";
  public static final String PLUGIN_PATH = "--plugin-path";
  public static final String TOOL = "--tool";
  public static final String KAFKA_PROPERTY = "--kafka-property";

  /** In a group such as {@code kafka}, these keys stand for the option of the group's own name. */
  private static final Set<String> MAIN_KEYS = Set.of("broker", "brokers", "file", "output");

  /** The option that a key means, such as {@code filter_name}, or {@code name} in a group. */
  static Optional<OptionSpec> find(CommandSpec options, String group, String key) {
    String name = group.isEmpty() ? key : MAIN_KEYS.contains(key) ? group : group + "-" + key;
    return Optional.ofNullable(options.findOption("--" + name.replace('_', '-')));
  }

  /** The keys that {@link #find} knows in a group, or outside any. */
  static List<String> keys(CommandSpec options, String group) {
    String prefix = group.isEmpty() ? "--" : "--" + group + "-";
    List<String> keys = new ArrayList<>();
    for (OptionSpec option : options.options()) {
      if (option.longestName().startsWith(prefix)) {
        keys.add(option.longestName().substring(prefix.length()));
      } else if (option.longestName().equals("--" + group)) {
        keys.add(option.type() == Path.class ? "file" : "broker");
      }
    }
    return keys;
  }

  public static String variable(OptionSpec option) {
    return "KYMO_" + option.longestName().substring(2).replace('-', '_').toUpperCase(Locale.ROOT);
  }

  /** What stands between an option's values in its variable. */
  public static String separator(OptionSpec option) {
    return option.splitRegex().isEmpty() ? "\n" : option.splitRegex();
  }

  boolean is(String name) {
    return option.longestName().equals(name);
  }

  /** With each file that it names made absolute, since ranks may run in another folder. */
  public Assignment resolvedIn(Path folder) {
    UnaryOperator<String> absolute = file -> folder.toAbsolutePath().resolve(file).toString();
    Stream<String> parts = Stream.of(value.split(separator(option)));
    if (option.type() == Path.class) {
      parts = Stream.of(absolute.apply(value));
    } else if (is(PLUGIN_PATH)) {
      parts = parts.map(absolute);
    } else if (is(TOOL)) {
      // A bare name that is not here is for the loader to find.
      parts =
          parts.map(
              t -> t.contains("/") || Files.exists(folder.resolve(t)) ? absolute.apply(t) : t);
    } else if (is(PROCESSOR) || is(SINK)) {
      parts = plugins().stream().map(item -> item.resolvedIn(folder)).map(Item::toString);
    } else {
      return this;
    }
    return new Assignment(option, parts.collect(Collectors.joining(separator(option))), place);
  }

  private List<Item> plugins() {
    try {
      return Item.parseList(value);
    } catch (ConfigException e) {
      throw new ConfigException(place + ": " + e.getMessage() + " in '" + value + "'");
    }
  }
}
