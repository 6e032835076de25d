package io.kymo.deployment;

import io.kymo.sinks.console.Units;
import io.kymo.sinks.kafka.Outbox;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Says what became of the events that were meant for Kafka. */
final class Receipts {
  private Receipts() {}

  /** What was sent; empty if nothing was. */
  static List<String> achievements(Outbox.Receipt receipt) {
    List<String> lines = new ArrayList<>();
    if (!receipt.sent().isEmpty()) {
      lines.add("sent " + list(receipt.sent()));
    }
    if (!receipt.sentEarlier().isEmpty()) {
      lines.add("sent from earlier runs' spools " + list(receipt.sentEarlier()));
    }
    return lines;
  }

  private static String list(Map<String, Long> eventsByTopic) {
    return eventsByTopic.entrySet().stream()
        .map(
            topic ->
                String.format(Locale.ROOT, "%,d events to %s", topic.getValue(), topic.getKey()))
        .collect(Collectors.joining(", "));
  }

  /** What went wrong, and what is left to do; empty if nothing. */
  static List<String> troubles(Outbox.Receipt receipt, ClusterOptions cluster, SpoolOptions spool) {
    List<String> lines = new ArrayList<>();
    receipt.problems().forEach(problem -> lines.add("Kafka: " + problem));
    if (receipt.unsentBytes() > 0) {
      lines.add(
          "%s for Kafka stay in the spool. The next run for these brokers sends them, or: %s"
              .formatted(Units.bytes(receipt.unsentBytes()), spool.flushCommand(cluster)));
    }
    return lines;
  }

  /** Waits for as long as the broker takes anything, for a command that no job waits for. */
  static int drainAndTell(Outbox outbox, ClusterOptions cluster, SpoolOptions spool) {
    try (Progress unused = Progress.percent("sent", outbox::progress)) {
      outbox.drain(waited -> true);
    }
    Outbox.Receipt receipt = outbox.close();
    List<String> troubles = troubles(receipt, cluster, spool);
    List<String> lines = new ArrayList<>(achievements(receipt));
    lines.addAll(troubles);
    if (lines.isEmpty()) {
      lines.add("nothing for " + cluster.cluster().servers() + " is left in " + spool.folder());
      spool
          .brokersWithSpools()
          .forEach(other -> lines.add("there are spools for --kafka " + other));
    }
    System.err.print(Messages.lines(lines));
    return troubles.isEmpty() ? 0 : Kymo.EXIT_FAILED;
  }
}
