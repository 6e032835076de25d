package io.kymo.sinks.kafka;

import java.nio.file.Path;
import java.util.Set;

/**
 * What to send, and where it waits meanwhile.
 *
 * @param eventsFormat the format of the events topic; summaries are always JSON
 * @param spoolFolder should outlive the job, and may be shared by any number of hosts
 * @param spoolLimitBytes for all spools in that folder together
 */
public record SendOptions(
    Set<Topic> topics, RecordFormat eventsFormat, Path spoolFolder, long spoolLimitBytes) {

  public static final long DEFAULT_SPOOL_LIMIT_BYTES = 1L << 30;
  public static final long LEAST_SPOOL_LIMIT_BYTES = 1L << 20;

  public SendOptions {
    topics = Set.copyOf(topics);
    spoolFolder = spoolFolder.toAbsolutePath().normalize();
    if (spoolLimitBytes < LEAST_SPOOL_LIMIT_BYTES) {
      throw new IllegalArgumentException("a spool's limit is at least 1 MiB");
    }
  }

  /** Both topics, in JSON, with the default limit. */
  public static SendOptions spoolingIn(Path folder) {
    return new SendOptions(
        Set.of(Topic.values()), RecordFormat.JSON, folder, DEFAULT_SPOOL_LIMIT_BYTES);
  }

  /** Events leave the last quarter of the room to summaries, which they must not crowd out. */
  Budget budgetOf(Topic topic) {
    return new Budget(
        spoolFolder, topic == Topic.EVENTS ? spoolLimitBytes / 4 * 3 : spoolLimitBytes);
  }
}
