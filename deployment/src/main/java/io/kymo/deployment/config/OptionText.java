package io.kymo.deployment.config;

import io.kymo.events.plugin.Spelling;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Reads the options that a program gives itself: flags, and items as in {@code
 * timer,kafka(broker=h:9092)}. The program runs already, so a mistake costs only its own option.
 */
public final class OptionText {
  private static final String PLACE = "the program's tool arguments";

  private final CommandSpec options;
  private final Collection<String> builtIn;
  private final boolean shared;
  private final List<Assignment> assignments = new ArrayList<>();
  private final List<String> foreign = new ArrayList<>();
  private final List<String> mistakes = new ArrayList<>();

  /**
   * Reads the text.
   *
   * @param builtIn the names of processors that always run, and may be named all the same
   * @param shared whether what is unknown here may be meant for another tool
   */
  public OptionText(String text, CommandSpec options, Collection<String> builtIn, boolean shared) {
    this.options = options;
    this.builtIn = builtIn;
    this.shared = shared || Pattern.compile("(^|[\\s,]|--)tool[\\s=]").matcher(text).find();
    try {
      Deque<String> words = new ArrayDeque<>(Item.split(text, " \t\n"));
      while (!words.isEmpty()) {
        String word = words.remove();
        if (word.startsWith("-")) {
          readFlag(word, words);
        } else {
          readItems(word);
        }
      }
    } catch (ConfigException e) {
      mistakes.add(PLACE + ": " + e.getMessage());
      foreign.clear();
      foreign.add(text);
    }
  }

  public List<Assignment> assignments() {
    return assignments;
  }

  public List<String> mistakes() {
    return mistakes;
  }

  /** The words that are not Kymo's. Some tools end the program at a word that is not theirs. */
  public String forOtherTools() {
    return String.join(" ", foreign);
  }

  private void readItems(String word) {
    int before = assignments.size();
    List<Item> items = Item.parseList(word);
    items.forEach(this::readItem);
    if (assignments.size() == before
        && items.stream()
            .noneMatch(
                item ->
                    builtIn.contains(item.name())
                        || !Assignment.keys(options, item.name()).isEmpty())) {
      foreign.add(word);
    }
  }

  private void readFlag(String word, Deque<String> rest) {
    String[] parts = word.split("=", 2);
    boolean valueFollows = parts.length == 1 && !rest.isEmpty() && !rest.element().startsWith("--");
    String value = parts.length == 2 ? parts[1] : valueFollows ? rest.remove() : "";
    OptionSpec option = parts[0].startsWith("--") ? options.findOption(parts[0]) : null;
    if (option == null) {
      foreign.add(valueFollows ? word + " " + value : word);
      unknown(
          "option",
          parts[0],
          Assignment.keys(options, "").stream().map(key -> "--" + key).toList());
    } else {
      boolean isList = parts[0].equals(Assignment.PROCESSOR) || parts[0].equals(Assignment.SINK);
      add(option, isList ? value : Item.unquote(value));
    }
  }

  private void readItem(Item item) {
    String name = item.name();
    if (item.value() != null) {
      readSetting("", name, item.value());
    } else if (!Assignment.keys(options, name).isEmpty()) {
      if (item.settings().isEmpty()) {
        mistakes.add(
            "%s: %s needs a setting, as in %<s(%s=...)"
                .formatted(PLACE, name, Assignment.keys(options, name).get(0)));
      }
      item.settings().forEach((key, value) -> readSetting(name, key, value));
    } else if (item.namesFile() || !(shared || builtIn.contains(name) || resemblesOption(name))) {
      add(Objects.requireNonNull(options.findOption(Assignment.PROCESSOR)), item.toString());
    } else if (!builtIn.contains(name)) {
      unknown("name", name, names());
    } else if (!item.settings().isEmpty()) {
      mistakes.add(PLACE + ": " + name + " takes no settings");
    }
  }

  private List<String> names() {
    List<String> names = new ArrayList<>(Assignment.keys(options, ""));
    names.addAll(builtIn);
    names.add("filter");
    return names;
  }

  private boolean resemblesOption(String name) {
    return Spelling.nearest(name, names()).isPresent();
  }

  private void readSetting(String group, String key, String value) {
    Assignment.find(options, group, key)
        .ifPresentOrElse(
            option -> add(option, value),
            () ->
                unknown(
                    group.isEmpty() ? "key" : "key of " + group,
                    key,
                    Assignment.keys(options, group)));
  }

  private void add(OptionSpec option, String value) {
    if (value.isEmpty()) {
      mistakes.add(PLACE + ": " + option.longestName() + " needs a value");
    } else {
      assignments.add(new Assignment(option, value, PLACE));
    }
  }

  private void unknown(String what, String word, List<String> known) {
    if (!shared || Spelling.nearest(word, known).isPresent()) {
      mistakes.add(PLACE + ": " + Spelling.unknown(what, word, known));
    }
  }
}
