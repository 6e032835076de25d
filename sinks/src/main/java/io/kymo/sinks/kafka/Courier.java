package io.kymo.sinks.kafka;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;

/** Sends spools, and tries again for as long as that can help. */
final class Courier {
  private static final long PAUSE_MS = 500;

  /** Failures of no known kind get this many attempts that achieve nothing. */
  private static final int ATTEMPTS = 3;

  /** The producer's default, and about the broker's. */
  private static final int DEFAULT_LIMIT_BYTES = 1 << 20;

  private static final int LEAST_LIMIT_BYTES = 1024;

  private final Cluster cluster;
  private final Dispatch dispatch;
  private final Set<String> existingTopics = new HashSet<>();
  private final Set<String> refusedTopics = new HashSet<>();

  Courier(Cluster cluster, Dispatch dispatch) {
    this.cluster = cluster;
    this.dispatch = dispatch;
  }

  /** Returns when all of the spool is sent, or the dispatch has been told why it cannot be. */
  void deliver(Spool spool) throws InterruptedException {
    String topic = spool.folder().destination.topic();
    if (refusedTopics.contains(topic)) {
      return;
    }
    Object stated = cluster.config(Map.of()).get(ProducerConfig.MAX_REQUEST_SIZE_CONFIG);
    int limitBytes =
        stated == null ? DEFAULT_LIMIT_BYTES : Integer.parseInt(stated.toString().strip());
    for (int failures = 0; ; ) {
      long acknowledged = spool.acknowledged();
      Transfer transfer = null;
      try {
        if (!existingTopics.contains(topic)) {
          Topics.ensure(cluster, topic, Map.of());
          existingTopics.add(topic);
        }
        transfer = new Transfer(cluster, spool, limitBytes, dispatch);
        transfer.run();
        return;
      } catch (RuntimeException e) {
        if (Thread.interrupted() || Causes.has(e, InterruptedException.class)) {
          throw new InterruptedException();
        }
        if (transfer != null && isTooLarge(e) && limitBytes > LEAST_LIMIT_BYTES) {
          // The broker does not say what its limit is, and asking may not be allowed.
          limitBytes = Math.min(limitBytes, transfer.largestBytes()) / 4 * 3;
          continue;
        }
        existingTopics.remove(topic);
        failures = spool.acknowledged() > acknowledged ? 0 : failures;
        if (isRefusal(e) || (!Causes.isPassing(e) && ++failures == ATTEMPTS)) {
          dispatch.problem(cluster.explain(e, topic));
          refusedTopics.add(topic);
          return;
        }
        dispatch.obstructed(cluster.explain(e, topic));
        Thread.sleep(PAUSE_MS);
      }
    }
  }

  private static boolean isTooLarge(Throwable error) {
    return Causes.has(error, RecordTooLargeException.class)
        || Causes.has(error, RecordBatchTooLargeException.class);
  }

  private static boolean isRefusal(Throwable error) {
    return error instanceof KafkaFailure
        || Causes.has(error, AuthenticationException.class)
        || Causes.has(error, AuthorizationException.class);
  }
}
