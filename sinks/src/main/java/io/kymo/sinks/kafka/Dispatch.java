package io.kymo.sinks.kafka;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What an outbox's threads have achieved and met so far. */
final class Dispatch {
  private final Set<String> problems = new LinkedHashSet<>();
  private final Map<String, Long> sentByTopic = new TreeMap<>();
  private volatile long progressNs = System.nanoTime();
  private volatile @Nullable String obstacle;

  /** Notes something that the user must be told, once however often it happens. */
  synchronized void problem(String message) {
    problems.add(message);
  }

  synchronized List<String> problems() {
    return List.copyOf(problems);
  }

  synchronized void sent(String topic, int events) {
    sentByTopic.merge(topic, (long) events, Long::sum);
  }

  synchronized Map<String, Long> sentByTopic() {
    return Collections.unmodifiableMap(new TreeMap<>(sentByTopic));
  }

  void progressed() {
    progressNs = System.nanoTime();
    obstacle = null;
  }

  /** When the broker last acknowledged anything. */
  long progressNs() {
    return progressNs;
  }

  /** Notes why an attempt failed that will be made again. */
  void obstructed(String reason) {
    obstacle = reason;
  }

  @Nullable String obstacle() {
    return obstacle;
  }
}
