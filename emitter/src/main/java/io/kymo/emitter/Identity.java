package io.kymo.emitter;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a member says of itself in its file.
 *
 * @param group equal for the members that share a report on this node
 * @param ranksHere how many of the job's ranks run on this node
 * @param underRun whether it descends from a {@code kymo run}, perhaps on another node
 * @param startNs on the node's monotonic clock
 */
record Identity(
    String id,
    String host,
    long pid,
    String command,
    String job,
    String group,
    @Nullable Integer rank,
    @Nullable Integer ranks,
    @Nullable Integer ranksHere,
    @Nullable Integer nodes,
    boolean underRun,
    boolean asksForOptions,
    ToolArguments arguments,
    long startNs,
    long startUnixNs) {

  /** Throws {@link NumberFormatException} if a field is missing or damaged. */
  static Identity of(Map<String, String> fields) {
    return new Identity(
        fields.getOrDefault("id", ""),
        fields.getOrDefault("host", ""),
        number(fields, "pid"),
        fields.getOrDefault("command", ""),
        fields.getOrDefault("job", ""),
        Long.toHexString(Long.parseUnsignedLong(fields.getOrDefault("group", ""), 16)),
        ifKnown(fields, "rank"),
        ifKnown(fields, "ranks"),
        ifKnown(fields, "ranks_here"),
        ifKnown(fields, "nodes"),
        number(fields, "under_run") != 0,
        "1".equals(fields.get("asks_for_options")),
        new ToolArguments(
            fields.getOrDefault("arguments", ""),
            fields.getOrDefault("folder", ""),
            "1".equals(fields.get("shares_arguments"))),
        number(fields, "start_ns"),
        number(fields, "start_unix_ns"));
  }

  private static long number(Map<String, String> fields, String key) {
    return Long.parseLong(fields.getOrDefault(key, ""));
  }

  private static @Nullable Integer ifKnown(Map<String, String> fields, String key) {
    long value = number(fields, key);
    return value < 0 ? null : Integer.valueOf((int) value);
  }

  /** Whether the job has ranks on other nodes; where the launcher does not say, that it may. */
  boolean hasRanksElsewhere() {
    if (ranks != null && ranksHere != null) {
      return ranksHere < ranks;
    }
    return nodes != null ? nodes > 1 : ranks != null && ranks > 1;
  }
}
