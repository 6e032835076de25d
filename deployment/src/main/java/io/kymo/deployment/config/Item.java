package io.kymo.deployment.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One item of a string such as {@code timer,summary=s.json,kafka(broker=h:9092)}. Double quotes
 * keep a text whole, and inside them two stand for one.
 *
 * @param value what follows {@code =}, if anything does
 * @param settings what stands in parentheses
 */
public record Item(String name, @Nullable String value, Map<String, String> settings) {

  /** The items of a list, with commas or line ends between them. */
  public static List<Item> parseList(String text) {
    return split(text, ",\n").stream().map(Item::parse).toList();
  }

  private static Item parse(String text) {
    int open = text.endsWith(")") ? lastTopLevel(text, '(') : -1;
    Matcher assignment = Pattern.compile("(?s)([\\w.-]+)\\s*=(.*)").matcher(text);
    if (assignment.matches()) {
      return new Item(assignment.group(1), unquote(assignment.group(2)), Map.of());
    } else if (open < 0) {
      return new Item(unquote(text), null, Map.of());
    }
    Map<String, String> settings = new LinkedHashMap<>();
    String key = null;
    for (String part : split(text.substring(open + 1, text.length() - 1), ",")) {
      Matcher setting = assignment.reset(part);
      if (setting.matches()) {
        key = setting.group(1);
        if (settings.put(key, unquote(setting.group(2))) != null) {
          throw new ConfigException(key + " is set twice in " + text.substring(0, open) + "(...)");
        }
      } else if (key != null) {
        settings.merge(key, unquote(part), (first, more) -> first + "," + more); // a list
      } else {
        throw new ConfigException("expected KEY=VALUE in " + text.substring(0, open) + "(...)");
      }
    }
    return new Item(unquote(text.substring(0, open)), null, settings);
  }

  /** The parts that are not blank, cut at these characters outside quotes and parentheses. */
  static List<String> split(String text, String separators) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    for (int at : topLevel(text)) {
      if (separators.indexOf(text.charAt(at)) >= 0) {
        parts.add(text.substring(start, at));
        start = at + 1;
      }
    }
    parts.add(text.substring(start));
    return parts.stream().map(String::strip).filter(part -> !part.isEmpty()).toList();
  }

  private static int lastTopLevel(String text, char wanted) {
    return topLevel(text).stream().filter(at -> text.charAt(at) == wanted).reduce(-1, Math::max);
  }

  /** The positions outside quotes and parentheses, with those of the opening parentheses. */
  private static List<Integer> topLevel(String text) {
    List<Integer> positions = new ArrayList<>();
    boolean quoted = false;
    int depth = 0;
    for (int at = 0; at < text.length() && depth >= 0; at++) {
      char c = text.charAt(at);
      quoted ^= c == '"';
      if (!quoted && depth == 0) {
        positions.add(at);
      }
      depth += quoted ? 0 : c == '(' ? 1 : c == ')' ? -1 : 0;
    }
    if (quoted || depth != 0) {
      throw new ConfigException("a " + (quoted ? "quote" : "parenthesis") + " has no partner");
    }
    return positions;
  }

  static String unquote(String text) {
    String bare = text.strip();
    return bare.length() > 1 && bare.startsWith("\"") && bare.endsWith("\"")
        ? bare.substring(1, bare.length() - 1).replace("\"\"", "\"")
        : bare;
  }

  private static String quote(String text) {
    return text.matches("[\\w./:+-]+") ? text : "\"" + text.replace("\"", "\"\"") + "\"";
  }

  /** Whether the name is that of a source file or a jar. */
  public boolean namesFile() {
    return hasSuffix(".java") || hasSuffix(".jar");
  }

  /** With its file's name made absolute. */
  public Item resolvedIn(Path folder) {
    return namesFile()
        ? new Item(folder.toAbsolutePath().resolve(name).toString(), value, settings)
        : this;
  }

  public boolean hasSuffix(String suffix) {
    return name.toLowerCase(Locale.ROOT).endsWith(suffix);
  }

  /** As {@link #parseList} reads it. */
  @Override
  public String toString() {
    if (value != null) {
      return name + "=" + quote(value);
    }
    StringJoiner list = new StringJoiner(",", "(", ")").setEmptyValue("");
    settings.forEach((key, text) -> list.add(key + "=" + quote(text)));
    return quote(name) + list;
  }
}
