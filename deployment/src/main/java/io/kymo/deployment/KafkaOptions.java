package io.kymo.deployment;

import io.kymo.sinks.kafka.Outbox;
import io.kymo.sinks.kafka.RecordFormat;
import io.kymo.sinks.kafka.SendOptions;
import io.kymo.sinks.kafka.Topic;
import java.nio.file.Files;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of the commands that can send a job to Kafka. */
final class KafkaOptions {
  @Mixin ClusterOptions cluster = new ClusterOptions();

  @Option(
      names = "--kafka-format",
      paramLabel = "json|packed",
      description = "Send a JSON record per event (default), or packed frames.")
  @Nullable RecordFormat format;

  @Option(
      names = "--kafka-only",
      paramLabel = "summaries|events",
      description = "Use only this topic.")
  @Nullable Topic only;

  @Mixin SpoolOptions spool = new SpoolOptions();

  @Option(
      names = "--kafka-spool-limit",
      paramLabel = "SIZE",
      converter = SpoolOptions.Limit.class,
      description = "The room for all spools in that folder; default 1G.")
  @Nullable Long spoolLimitBytes;

  /** Refuses, before any work is done, what could not be used. */
  void check() {
    if (cluster.isSet()) {
      cluster.cluster();
      if (spool.folder != null && Files.exists(spool.folder) && !Files.isDirectory(spool.folder)) {
        throw new UsageException("cannot spool in " + spool.folder + ": it is not a folder");
      }
    }
  }

  Outbox openOutbox() {
    return Outbox.forJob(
        cluster.cluster(),
        new SendOptions(
            only == null ? Set.of(Topic.values()) : Set.of(only),
            Objects.requireNonNullElse(format, RecordFormat.JSON),
            spool.folder(),
            Objects.requireNonNullElse(spoolLimitBytes, SendOptions.DEFAULT_SPOOL_LIMIT_BYTES)));
  }
}
