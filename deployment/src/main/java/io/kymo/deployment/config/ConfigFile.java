package io.kymo.deployment.config;

import io.kymo.events.plugin.Spelling;
import io.kymo.sinks.files.OutputFile;
import io.kymo.sinks.files.TypedFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Reads options from TOML. A key is an option's name, and a table's name is a prefix. */
final class ConfigFile {
  private static final int LIMIT_BYTES = 1 << 20;

  private final Path file;
  private final CommandSpec options;
  private final List<Assignment> assignments = new ArrayList<>();

  private ConfigFile(Path file, CommandSpec options) {
    this.file = file;
    this.options = options;
  }

  static List<Assignment> read(Path file, CommandSpec options) {
    TomlParseResult toml;
    try {
      toml = Toml.parse(TypedFile.read(file, LIMIT_BYTES));
    } catch (IOException e) {
      throw new ConfigException("cannot read " + file + ": " + OutputFile.reason(e));
    } catch (StackOverflowError e) {
      throw new ConfigException(file + " nests too deeply");
    }
    if (toml.hasErrors()) {
      TomlParseError error = toml.errors().get(0);
      throw new ConfigException(
          "%s, line %d, is not TOML: %s"
              .formatted(file, error.position().line(), error.getMessage()));
    }
    ConfigFile reader = new ConfigFile(file, options);
    reader.readTable(toml, "");
    return reader.assignments;
  }

  private void readTable(TomlTable table, String group) {
    for (Map.Entry<String, Object> entry : inOrder(table)) {
      String key = entry.getKey();
      String place = file + ", line " + lineOf(table, key);
      OptionSpec option = Assignment.find(options, group, key).orElse(null);
      String name = option == null ? "" : option.longestName();
      boolean isGroup = group.isEmpty() && !Assignment.keys(options, key).isEmpty();
      if (name.equals(Assignment.PROCESSOR) || name.equals(Assignment.SINK)) {
        add(option, plugins(entry.getValue(), place), place);
      } else if (name.equals(Assignment.KAFKA_PROPERTY)
          && entry.getValue() instanceof TomlTable pairs) {
        add(
            option,
            settings(pairs, place).entrySet().stream().map(Object::toString).toList(),
            place);
      } else if (isGroup && entry.getValue() instanceof TomlTable inner) {
        readTable(inner, key);
      } else if (option == null || name.equals(Assignment.CONFIG)) {
        throw new ConfigException(place + ": " + unknown(group, key));
      } else if (entry.getValue() instanceof Boolean) {
        throw new ConfigException(place + ": " + key + " takes a text, not true or false");
      } else {
        add(option, texts(entry.getValue(), place), place);
      }
    }
  }

  private String unknown(String group, String key) {
    if (!group.isEmpty() && Assignment.find(options, "", key).isPresent()) {
      return key + " belongs at the top of the file, before [" + group + "]";
    }
    List<String> known = new ArrayList<>(Assignment.keys(options, group));
    known.remove("config");
    if (group.isEmpty()) {
      known.add("filter");
    }
    return Spelling.unknown("key", key, known);
  }

  private static int lineOf(TomlTable table, String key) {
    TomlPosition position = table.inputPositionOf(List.of(key));
    return position == null ? 0 : position.line();
  }

  private static List<Map.Entry<String, Object>> inOrder(TomlTable table) {
    return table.entrySet().stream()
        .sorted(Comparator.comparingInt(entry -> lineOf(table, entry.getKey())))
        .toList();
  }

  /** Inputs lie beside the file. Outputs go where the job runs. */
  private void add(@Nullable OptionSpec option, List<String> values, String place) {
    OptionSpec known = Objects.requireNonNull(option);
    String name = known.longestName();
    boolean listInOne = name.equals("--kafka");
    if (values.size() > 1 && !known.isMultiValue() && !listInOne) {
      throw new ConfigException(place + ": " + name.substring(2) + " takes one value, not a list");
    } else if (assignments.stream().anyMatch(earlier -> earlier.is(name))) {
      throw new ConfigException(place + ": " + name.substring(2) + " is set twice");
    }
    String value = String.join(listInOne ? "," : Assignment.separator(known), values);
    Assignment assignment = new Assignment(known, value, place);
    boolean isInput = known.type() != Path.class || name.equals("--kafka-config");
    if (!value.isEmpty()) {
      assignments.add(
          isInput ? assignment.resolvedIn(file.toAbsolutePath().resolveSibling("")) : assignment);
    }
  }

  /** A list of items, or a table with each one's settings. */
  private static List<String> plugins(Object value, String place) {
    if (!(value instanceof TomlTable table)) {
      return texts(value, place);
    }
    List<String> items = new ArrayList<>();
    for (Map.Entry<String, Object> plugin : inOrder(table)) {
      if (!(plugin.getValue() instanceof TomlTable settings)) {
        throw new ConfigException(
            place + ": settings need their owner's name, as in [processor.\"Mine.java\"]");
      }
      if (settings.get("java") instanceof TomlTable || settings.get("jar") instanceof TomlTable) {
        throw new ConfigException(
            place + ": a file's name needs quotes, as in [processor.\"Mine.java\"]");
      }
      items.add(new Item(plugin.getKey(), null, settings(settings, place)).toString());
    }
    return items;
  }

  private static Map<String, String> settings(TomlTable table, String place) {
    Map<String, String> settings = new LinkedHashMap<>();
    for (Map.Entry<List<String>, Object> entry : table.entryPathSet()) {
      settings.put(
          String.join(".", entry.getKey()), String.join(",", texts(entry.getValue(), place)));
    }
    return settings;
  }

  private static List<String> texts(Object value, String place) {
    List<Object> values = value instanceof TomlArray array ? array.toList() : List.of(value);
    if (values.stream().anyMatch(one -> one instanceof TomlTable || one instanceof TomlArray)) {
      throw new ConfigException(place + ": expected a text, a number or a list of those");
    }
    return values.stream().map(Object::toString).toList();
  }
}
