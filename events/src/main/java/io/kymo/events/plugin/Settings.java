package io.kymo.events.plugin;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The settings of one {@link Plugin}. Each method takes the value to use where the user gave none,
 * and throws {@link IllegalArgumentException}, with a message for the user, if theirs is wrong.
 */
public final class Settings {
  private static final Pattern TIME = Pattern.compile("(\\d{1,12}(?:\\.\\d+)?) ?([a-zµ]+)");
  private static final Map<String, Double> NS_PER_UNIT =
      Map.of(
          "ns", 1d, "us", 1e3, "µs", 1e3, "ms", 1e6, "s", 1e9, "m", 6e10, "h", 3.6e12, "d",
          8.64e13);

  private final Map<String, String> values;
  private final Set<String> asked = new TreeSet<>();

  public Settings(Map<String, String> values) {
    this.values = new LinkedHashMap<>(values);
  }

  /** The value as it was typed, if there is one. */
  public Optional<String> text(String key) {
    asked.add(key);
    return Optional.ofNullable(values.get(key));
  }

  public String text(String key, String otherwise) {
    return text(key).orElse(otherwise);
  }

  public long integer(String key, long otherwise) {
    return parse(key, Long::valueOf, "a whole number").orElse(otherwise);
  }

  public double number(String key, double otherwise) {
    return parse(key, text -> new BigDecimal(text).doubleValue(), "a number").orElse(otherwise);
  }

  public boolean flag(String key, boolean otherwise) {
    return choice(key, List.of(true, false), otherwise);
  }

  /** A time with its unit, such as {@code 250us}, {@code 1.5s} or {@code 10m}. */
  public Duration duration(String key, Duration otherwise) {
    return parse(key, Settings::parseDuration, "a time such as 250us, 10ms or 1.5s")
        .orElse(otherwise);
  }

  /** One of the choices, typed as its {@code toString} gives it, in any case. */
  public <T> T choice(String key, List<T> choices, T otherwise) {
    String text = text(key).orElse(null);
    if (text == null) {
      return otherwise;
    }
    List<String> names = choices.stream().map(c -> c.toString().toLowerCase(Locale.ROOT)).toList();
    int index = names.indexOf(text.toLowerCase(Locale.ROOT));
    if (index < 0) {
      throw new IllegalArgumentException(key + ": " + Spelling.unknown("value", text, names));
    }
    return choices.get(index);
  }

  /** Refuses a setting that nobody has asked for. */
  public void requireAllUsed() {
    for (String key : values.keySet()) {
      if (!asked.contains(key)) {
        throw new IllegalArgumentException(Spelling.unknown("setting", key, asked));
      }
    }
  }

  /**
   * Reads a time with its unit.
   *
   * @throws IllegalArgumentException if it is none
   */
  public static Duration parseDuration(String text) {
    Matcher parts = TIME.matcher(text);
    Double unitNs = parts.matches() ? NS_PER_UNIT.get(parts.group(2)) : null;
    if (unitNs == null) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a time such as 90s, 30m, 12h or 3d");
    }
    return Duration.ofNanos(Math.round(Double.parseDouble(parts.group(1)) * unitNs));
  }

  private <T> Optional<T> parse(String key, Function<String, T> parser, String expected) {
    try {
      return text(key).map(parser);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(key + ": '" + values.get(key) + "' is not " + expected, e);
    }
  }
}
