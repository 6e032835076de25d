package io.kymo.sinks.console;

import java.util.ArrayList;
import java.util.List;

/** A titled table. A heading that starts with {@code <} aligns its column left. */
final class Table {
  private final String title;
  private final List<String> headings;
  private final List<List<String>> rows = new ArrayList<>();
  private final StringBuilder footer = new StringBuilder();

  Table(String title, String... headings) {
    this.title = title;
    this.headings = List.of(headings);
  }

  void row(String... cells) {
    rows.add(List.of(cells));
  }

  void footnote(String text) {
    footer.append("  ").append(text).append('\n');
  }

  /** Empty without rows. A column whose cells are all empty is left out. */
  String render() {
    if (rows.isEmpty()) {
      return "";
    }
    List<String> labels = headings.stream().map(heading -> heading.replace("<", "")).toList();
    int[] widths = new int[headings.size()];
    for (int column = 0; column < widths.length; column++) {
      for (List<String> row : rows) {
        widths[column] = Math.max(widths[column], row.get(column).length());
      }
      if (widths[column] > 0) {
        widths[column] = Math.max(widths[column], labels.get(column).length());
      }
    }
    StringBuilder text = new StringBuilder(title).append('\n');
    append(text, labels, widths);
    rows.forEach(row -> append(text, row, widths));
    return text.append(footer).toString();
  }

  private void append(StringBuilder text, List<String> cells, int[] widths) {
    StringBuilder line = new StringBuilder();
    for (int column = 0; column < widths.length; column++) {
      if (widths[column] > 0) {
        String cell = cells.get(column);
        String padding = " ".repeat(widths[column] - cell.length());
        line.append("  ");
        line.append(headings.get(column).startsWith("<") ? cell + padding : padding + cell);
      }
    }
    if (!line.toString().isBlank()) {
      text.append(line.toString().stripTrailing()).append('\n');
    }
  }
}
