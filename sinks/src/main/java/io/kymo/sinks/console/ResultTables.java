package io.kymo.sinks.console;

import io.kymo.events.ProcessInfo;
import io.kymo.events.Result;
import io.kymo.events.summary.ProcessorResults;
import io.kymo.events.summary.Summary;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table of each processor's latest results, with a column for each field. */
final class ResultTables {
  private ResultTables() {}

  private static final int ROWS = 15;
  private static final int COLUMNS = 12;

  static List<String> render(Summary summary) {
    Map<ProcessInfo, Long> startsNs = new HashMap<>();
    summary.processes().forEach(each -> startsNs.put(each.process(), each.timing().timeNs()));
    return summary.results().stream().map(results -> render(results, startsNs)).toList();
  }

  private static String render(ProcessorResults results, Map<ProcessInfo, Long> startsNs) {
    List<Result.Plain> latest = results.latest();
    List<Result.Plain> shown = latest.subList(Math.max(0, latest.size() - ROWS), latest.size());
    List<String> fields =
        shown.stream()
            .flatMap(result -> result.fields().keySet().stream())
            .distinct()
            .limit(COLUMNS)
            .toList();
    List<String> headings = new ArrayList<>(List.of("at", "<process"));
    for (String field : fields) {
      boolean numeric = shown.stream().anyMatch(r -> r.fields().get(field) instanceof Number);
      String label = numeric ? field.replaceFirst("_ns$", "") : field;
      headings.add((numeric ? "" : "<") + DisplayNames.brief(label));
    }
    Table table =
        new Table(
            DisplayNames.brief(results.processor())
                + ": "
                + Units.count(results.count(), "result", "results"),
            headings.toArray(String[]::new));
    DisplayNames texts =
        new DisplayNames(
            shown.stream()
                .flatMap(r -> r.fields().values().stream())
                .map(String::valueOf)
                .toList());
    for (Result.Plain result : shown) {
      List<String> cells = new ArrayList<>();
      long sinceStartNs = result.timeNs() - startsNs.getOrDefault(result.process(), 0L);
      cells.add(Units.time(Math.max(0, sinceStartNs)));
      cells.add(startsNs.size() > 1 ? Units.process(result.process()) : "");
      fields.forEach(field -> cells.add(cell(field, result.fields().get(field), texts)));
      table.row(cells.toArray(String[]::new));
    }
    if (results.count() > shown.size()) {
      table.footnote(
          "These are the last " + shown.size() + ". --summary has more, and --events all.");
    }
    return table.render();
  }

  /** A field's name gives its unit. */
  private static String cell(String field, @Nullable Object value, DisplayNames texts) {
    if (value instanceof Number number && number.longValue() >= 0 && field.endsWith("_ns")) {
      return Units.time(number.longValue());
    } else if (value instanceof Long bytes && bytes >= 0 && field.endsWith("bytes")) {
      return Units.bytes(bytes);
    } else if (value instanceof Long whole) {
      return whole < 0 ? whole.toString() : Units.count(whole);
    } else if (value instanceof Double real) {
      return String.format(
          Locale.ROOT, Math.abs(real) >= 1e3 && Math.abs(real) < 1e12 ? "%,.0f" : "%.4g", real);
    }
    return value == null || value.equals("") ? "" : texts.of(value.toString());
  }
}
