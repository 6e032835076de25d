package io.kymo.sinks.kafka;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.state.Stores;

/**
 * A Kafka Streams application that merges all nodes' summaries into one record per job, in a
 * compacted topic. Instances with the same topic prefix share the load. It needs {@code
 * kafka-streams} on the class path, but not RocksDB.
 */
public final class Aggregator implements AutoCloseable {
  static final Duration PERIOD = Duration.ofSeconds(1);

  private static final String JOBS = "jobs";
  private static final int STORED_LIMIT_BYTES = 64 << 20;

  /** Counts records of the summaries topic. */
  static final class Meter {
    final AtomicLong merged = new AtomicLong();
    final AtomicLong skipped = new AtomicLong();
  }

  private final Meter meter = new Meter();
  private final CompletableFuture<String> failure = new CompletableFuture<>();
  private final Path stateFolder;
  private final KafkaStreams streams;

  /**
   * Creates the topics that are missing, and starts.
   *
   * @param keep how long after its last record a job can still be added to
   * @throws KafkaFailure if it cannot
   */
  public Aggregator(Cluster cluster, Duration keep) throws IOException, InterruptedException {
    ensureTopic(cluster, cluster.name(Topic.SUMMARIES), Map.of());
    ensureTopic(
        cluster,
        jobsTopic(cluster),
        // Compaction passes over the newest segment, which by default lasts a week.
        Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_COMPACT,
            TopicConfig.SEGMENT_MS_CONFIG,
            Long.toString(Duration.ofMinutes(10).toMillis())));
    stateFolder = Files.createTempDirectory("kymo-aggregate");
    try {
      streams =
          new KafkaStreams(topology(cluster, keep, meter), new StreamsConfig(config(cluster)));
    } catch (KafkaException e) {
      throw new KafkaFailure(cluster.explain(e, jobsTopic(cluster)));
    }
    streams.setUncaughtExceptionHandler(
        error -> {
          if (Causes.isPassing(error)) {
            return StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.REPLACE_THREAD;
          }
          failure.complete(cluster.explain(error, cluster.name("*")));
          return StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
    streams.start();
  }

  public static String jobsTopic(Cluster cluster) {
    return cluster.name(JOBS);
  }

  private static void ensureTopic(Cluster cluster, String topic, Map<String, String> config)
      throws InterruptedException {
    try {
      Topics.ensure(cluster, topic, config);
    } catch (KafkaException e) {
      throw new KafkaFailure(cluster.explain(e, topic));
    }
  }

  private Map<String, Object> config(Cluster cluster) {
    Map<String, Object> defaults = new HashMap<>();
    defaults.put(StreamsConfig.APPLICATION_ID_CONFIG, cluster.name("aggregate"));
    defaults.put(StreamsConfig.STATE_DIR_CONFIG, stateFolder.toString());
    defaults.put(
        StreamsConfig.NUM_STREAM_THREADS_CONFIG,
        Math.min(4, Runtime.getRuntime().availableProcessors()));
    // The cache turns a process's write each second into one record of the log each commit.
    defaults.put(
        StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, Runtime.getRuntime().maxMemory() / 8);
    defaults.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 10_000);
    // These count records, and a window may be 200 KB: the defaults let a backlog fill the heap.
    defaults.put(StreamsConfig.BUFFERED_RECORDS_PER_PARTITION_CONFIG, 16);
    defaults.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 64);
    defaults.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
    defaults.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4");
    defaults.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, STORED_LIMIT_BYTES);
    defaults.put(ProducerConfig.BUFFER_MEMORY_CONFIG, STORED_LIMIT_BYTES);
    defaults.put(
        StreamsConfig.topicPrefix(TopicConfig.MAX_MESSAGE_BYTES_CONFIG), STORED_LIMIT_BYTES);
    return cluster.config(defaults);
  }

  static Topology topology(Cluster cluster, Duration keep, Meter meter) {
    StreamsBuilder builder = new StreamsBuilder();
    for (String name : List.of(ProcessStage.STORE, JobStage.STORE)) {
      builder.addStateStore(
          Stores.keyValueStoreBuilder(
                  Stores.inMemoryKeyValueStore(name), Serdes.String(), Serdes.ByteArray())
              .withCachingEnabled());
    }
    builder.stream(
            cluster.name(Topic.SUMMARIES),
            Consumed.with(Serdes.ByteArray(), Serdes.ByteArray())
                .withTimestampExtractor((record, latestMs) -> Math.max(0, record.timestamp())))
        .process(() -> new ProcessStage(keep, meter), ProcessStage.STORE)
        .repartition(Repartitioned.with(Serdes.String(), Serdes.ByteArray()).withName("by-job"))
        .process(() -> new JobStage(keep), JobStage.STORE)
        .to(jobsTopic(cluster), Produced.with(Serdes.String(), Serdes.ByteArray()));
    return builder.build();
  }

  /** The bytes of a stored value after its first, which is its version. */
  static ByteBuffer openStored(byte[] stored, byte version) {
    if (stored[0] != version) {
      throw new KafkaFailure(
          "aggregator state version "
              + stored[0]
              + " is unknown; this Kymo reads version "
              + version);
    }
    return ByteBuffer.wrap(stored).position(1);
  }

  /** How many records of the summaries topic this instance has merged. */
  public long merged() {
    return meter.merged.get();
  }

  /** How many it has skipped as foreign or damaged. */
  public long skipped() {
    return meter.skipped.get();
  }

  /**
   * Returns after the given time.
   *
   * @throws KafkaFailure sooner, if the aggregator has failed for good
   */
  public void runFor(Duration time) throws InterruptedException {
    try {
      throw new KafkaFailure(failure.get(time.toMillis(), TimeUnit.MILLISECONDS));
    } catch (TimeoutException | ExecutionException e) {
      // Still running.
    }
  }

  /** Hands its share to the other instances. */
  @Override
  public void close() throws IOException {
    streams.close(
        CloseOptions.timeout(Duration.ofSeconds(15))
            .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    Utils.delete(stateFolder.toFile());
  }
}
