package io.kymo.sinks.kafka;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A view of a store whose keys are a job's name and a name within the job. */
record JobStore(KeyValueStore<String, byte[]> store) {

  /** The length keeps one job's keys from being the beginning of another's. */
  private static String prefix(String job) {
    return job.length() + ":" + job;
  }

  private static String jobOf(String key) {
    int colon = key.indexOf(':');
    return key.substring(colon + 1, colon + 1 + Integer.parseInt(key.substring(0, colon)));
  }

  byte @Nullable [] get(String job, String name) {
    return store.get(prefix(job) + name);
  }

  void put(String job, String name, byte[] value) {
    store.put(prefix(job) + name, value);
  }

  /** By name. */
  Map<String, byte[]> all(String job) {
    Map<String, byte[]> values = new TreeMap<>();
    String prefix = prefix(job);
    try (KeyValueIterator<String, byte[]> entries =
        store.prefixScan(prefix, new StringSerializer())) {
      entries.forEachRemaining(
          entry -> values.put(entry.key.substring(prefix.length()), entry.value));
    }
    return values;
  }

  void remove(String job) {
    all(job).keySet().forEach(name -> store.delete(prefix(job) + name));
  }

  /** Gives each value with its job. */
  void forEach(BiConsumer<String, byte[]> action) {
    try (KeyValueIterator<String, byte[]> entries = store.all()) {
      entries.forEachRemaining(entry -> action.accept(jobOf(entry.key), entry.value));
    }
  }
}
