package io.kymo.sinks.kafka;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Creates the topics that are missing. */
final class Topics {
  private Topics() {}

  /** The most aggregators that can share the load. A broker's own default is usually 1. */
  private static final int PARTITIONS = 12;

  private static final int PATIENCE_MS = 8000;

  /**
   * Returns once the topic exists.
   *
   * @throws KafkaFailure if it does not, and cannot be created
   * @throws KafkaException if the broker cannot be asked
   */
  static void ensure(Cluster cluster, String topic, Map<String, String> config)
      throws InterruptedException {
    Admin admin = connect(cluster);
    try {
      // Asking first keeps ten thousand nodes from all going to the controller.
      Throwable error = errorOf(admin.describeTopics(List.of(topic)).allTopicNames());
      if (error instanceof UnknownTopicOrPartitionException) {
        NewTopic wanted = new NewTopic(topic, Optional.of(PARTITIONS), Optional.empty());
        error = errorOf(admin.createTopics(List.of(wanted.configs(config))).all());
        if (error != null && !(error instanceof TopicExistsException) && !Causes.isPassing(error)) {
          throw new KafkaFailure(
              "topic %s is missing at %s, and could not be created: %s"
                  .formatted(topic, cluster.servers(), error.getMessage()));
        }
      }
      if (error != null && !(error instanceof TopicExistsException)) {
        throw new KafkaException(error);
      }
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  static String probe(Cluster cluster) throws InterruptedException {
    String topic = cluster.name(Topic.SUMMARIES);
    Throwable error;
    try (Admin admin = connect(cluster)) {
      error = errorOf(admin.describeTopics(List.of(topic)).allTopicNames());
    } catch (KafkaException e) {
      error = e;
    }
    if (error != null && !(error instanceof UnknownTopicOrPartitionException)) {
      throw new KafkaFailure(cluster.explain(error, topic));
    }
    return cluster.servers()
        + " answers, and has "
        + (error == null ? topic : "no " + topic + " yet");
  }

  private static Admin connect(Cluster cluster) {
    Map<String, Object> client = cluster.config(Map.of());
    // Over the user's, which are meant for sending: one of these alone may be refused.
    client.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, PATIENCE_MS);
    client.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, PATIENCE_MS);
    return Admin.create(client);
  }

  private static @Nullable Throwable errorOf(KafkaFuture<?> request) throws InterruptedException {
    try {
      request.get();
      return null;
    } catch (ExecutionException e) {
      return e.getCause();
    }
  }
}
