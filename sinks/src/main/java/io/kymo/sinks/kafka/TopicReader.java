package io.kymo.sinks.kafka;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Every partition of a topic, read in no consumer group. It polls the consumer itself: Reactor
 * Kafka's receiver has no end, and a finished job needs one.
 */
final class TopicReader implements AutoCloseable {
  private static final Duration ANSWER_PATIENCE = Duration.ofSeconds(10);
  private static final Duration POLL = Duration.ofMillis(200);
  private static final long STALL_NS = 30_000_000_000L;

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Cluster cluster;
  private final String topic;
  private final @Nullable Instant since;

  /** Where each partition ended when it was found; one is taken out when it is read that far. */
  private final Map<TopicPartition, Long> ends = new HashMap<>();

  private volatile boolean closing;
  private boolean found;
  private long backlog;
  private long read;
  private long readNs = System.nanoTime();

  TopicReader(Cluster cluster, String topic, @Nullable Instant since) {
    this.cluster = cluster;
    this.topic = topic;
    this.since = since;
    Map<String, Object> config =
        cluster.config(
            Map.of(
                ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 4096,
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100));
    config.remove(ConsumerConfig.GROUP_ID_CONFIG);
    config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    consumer =
        new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  /** Whether the topic exists. The first time that it does, reading is set to start. */
  synchronized boolean find() {
    if (found || closing) {
      return true;
    }
    List<TopicPartition> partitions =
        consumer.partitionsFor(topic, ANSWER_PATIENCE).stream()
            .map(partition -> new TopicPartition(topic, partition.partition()))
            .toList();
    if (partitions.isEmpty()) {
      return false;
    }
    consumer.assign(partitions);
    ends.putAll(consumer.endOffsets(partitions, ANSWER_PATIENCE));
    Map<TopicPartition, Long> starts = consumer.beginningOffsets(partitions, ANSWER_PATIENCE);
    Map<TopicPartition, @Nullable OffsetAndTimestamp> later = new HashMap<>();
    if (since != null) {
      Map<TopicPartition, Long> times = new HashMap<>();
      partitions.forEach(partition -> times.put(partition, Math.max(0, since.toEpochMilli())));
      later.putAll(consumer.offsetsForTimes(times, ANSWER_PATIENCE));
    }
    ends.forEach(
        (partition, end) -> {
          OffsetAndTimestamp at = later.get(partition);
          long start =
              at != null ? at.offset() : since != null ? end : starts.getOrDefault(partition, 0L);
          consumer.seek(partition, start);
          backlog += end - start;
        });
    found = true;
    readNs = System.nanoTime();
    return true;
  }

  /** Whether all has been read that was there when the topic was found. */
  synchronized boolean isCaughtUp() {
    if (closing) {
      return true;
    }
    ends.entrySet()
        .removeIf(end -> consumer.position(end.getKey(), ANSWER_PATIENCE) >= end.getValue());
    return ends.isEmpty();
  }

  /** The next records; none after a short wait. */
  synchronized ConsumerRecords<byte[], byte[]> poll() {
    if (closing || !find()) {
      LockSupport.parkNanos(POLL.toNanos());
      return ConsumerRecords.empty();
    }
    ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
    read += records.count();
    if (!records.isEmpty()) {
      readNs = System.nanoTime();
    } else if (System.nanoTime() - readNs > STALL_NS && !isCaughtUp()) {
      throw new KafkaFailure(cluster.silence());
    }
    return records;
  }

  /** From 0 to 1. */
  double progress() {
    return Math.min(1, (double) read / Math.max(1, backlog));
  }

  boolean isClosing() {
    return closing;
  }

  /** May be called from any thread. */
  @Override
  public void close() {
    closing = true;
    synchronized (this) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }
}
