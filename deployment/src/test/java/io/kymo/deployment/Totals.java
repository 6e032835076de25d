package io.kymo.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** A summary file, read as a user's script would read it. */
record Totals(JsonNode json) {
  List<JsonNode> list(String name) {
    return json.required(name).valueStream().toList();
  }

  /** Launches by kernel name. */
  Map<String, Long> counts() {
    return list("kernels").stream()
        .collect(
            Collectors.toMap(row -> text(row, "name"), row -> number(row, "count"), Long::sum));
  }

  /** Finished visits by region path. */
  Map<String, Long> regionCounts() {
    return list("regions").stream()
        .collect(Collectors.toMap(Totals::path, row -> number(row, "count")));
  }

  JsonNode kernel(String name) {
    return only("kernels", row -> text(row, "name").equals(name));
  }

  JsonNode region(String path) {
    return only("regions", row -> path(row).equals(path));
  }

  JsonNode only(String list) {
    return only(list, row -> true);
  }

  private JsonNode only(String list, Predicate<JsonNode> wanted) {
    List<JsonNode> found = list(list).stream().filter(wanted).toList();
    assertThat(found).as(list).hasSize(1);
    return found.get(0);
  }

  /** The meters by name. */
  Map<String, JsonNode> meters() {
    return json.required("energy")
        .required("meters")
        .valueStream()
        .collect(Collectors.toMap(meter -> text(meter, "name"), meter -> meter));
  }

  static double real(JsonNode node, String field) {
    return node.required(field).doubleValue();
  }

  long events(String field) {
    return number(json.required("events"), field);
  }

  String state() {
    return text(only("processes"), "state");
  }

  List<String> open() {
    return only("processes")
        .required("open")
        .valueStream()
        .map(open -> text(open, "kind") + " " + text(open, "name"))
        .toList();
  }

  static String text(JsonNode node, String field) {
    return node.required(field).stringValue();
  }

  static long number(JsonNode node, String field) {
    return node.required(field).longValue();
  }

  private static String path(JsonNode region) {
    return region
        .required("path")
        .valueStream()
        .map(JsonNode::stringValue)
        .collect(Collectors.joining("/"));
  }
}
