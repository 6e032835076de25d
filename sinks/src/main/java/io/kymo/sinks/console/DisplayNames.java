package io.kymo.sinks.console;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.regex.Pattern;

/** The names in one table: demangled, shortened, harmless to a terminal, and still distinct. */
final class DisplayNames {
  private static final int WIDTH = 60;
  private static final Pattern NOISE =
      Pattern.compile("\\(anonymous namespace\\)::|\\{anonymous}::|\\b(?:Kokkos|std|Impl)::");

  private final Map<String, String> shown = new HashMap<>();

  DisplayNames(Collection<String> names) {
    Map<String, String> demangled = Demangler.demangle(names);
    Map<String, Integer> uses = new HashMap<>();
    for (String name : new LinkedHashSet<>(names)) {
      String text = printable(shorten(demangled.getOrDefault(name, name)));
      int use = uses.merge(text.strip(), 1, Integer::sum);
      shown.put(name, use == 1 ? text : text + " #" + use);
    }
  }

  String of(String name) {
    return shown.getOrDefault(name, "");
  }

  /** For a label or a host: short and printable. */
  static String brief(String name) {
    return printable(cut(name));
  }

  /** Gives up the least telling parts first: common namespaces, then the deepest brackets. */
  private static String shorten(String name) {
    String text = name.length() > WIDTH ? NOISE.matcher(name).replaceAll("") : name;
    for (int depth = 3; depth >= 0 && text.length() > WIDTH; depth--) {
      text = collapse(text, depth);
    }
    return cut(text);
  }

  /**
   * Empties brackets nested more than {@code keptDepth} deep; the same text if they do not pair.
   */
  private static String collapse(String text, int keptDepth) {
    StringBuilder kept = new StringBuilder();
    int depth = 0;
    int openedAt = 0;
    for (int i = 0; i < text.length() && depth >= 0; i++) {
      char c = text.charAt(i);
      if (c == '<' || c == '(') {
        openedAt = depth++ == keptDepth ? i : openedAt;
      } else if ((c == '>' || c == ')') && --depth == keptDepth) {
        boolean brief = i - openedAt <= 4;
        kept.append(brief ? text.substring(openedAt, i) : text.charAt(openedAt) + "...");
      }
      if (depth <= keptDepth) {
        kept.append(c);
      }
    }
    return depth == 0 ? kept.toString() : text;
  }

  private static String cut(String text) {
    if (text.codePointCount(0, text.length()) <= WIDTH) {
      return text;
    }
    return text.substring(0, text.offsetByCodePoints(0, WIDTH / 2))
        + "..."
        + text.substring(text.offsetByCodePoints(text.length(), 3 - WIDTH / 2));
  }

  /** Spells out whatever a terminal would obey or hide. */
  static String printable(String text) {
    if (text.isBlank()) {
      return text.isEmpty() ? "(empty name)" : "(blank name)";
    }
    StringBuilder safe = new StringBuilder();
    for (int i = 0; i < text.length(); i = text.offsetByCodePoints(i, 1)) {
      int c = text.codePointAt(i);
      switch (Character.getType(c)) {
        case Character.CONTROL,
            Character.FORMAT,
            Character.SURROGATE,
            Character.LINE_SEPARATOR,
            Character.PARAGRAPH_SEPARATOR ->
            safe.append(c == '\n' ? "\\n" : "\\x{" + Integer.toHexString(c) + "}");
        default -> safe.appendCodePoint(c);
      }
    }
    return safe.toString();
  }
}
