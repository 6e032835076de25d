package io.kymo.sinks.kafka;

import io.kymo.events.codec.Labels;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;

/** A Kafka cluster: where it is, how to log in, and what Kymo's topics are called there. */
public final class Cluster {
  public static final String DEFAULT_PREFIX = "kymo";

  private static final Pattern SERVER =
      Pattern.compile("(?:[A-Za-z_]+://)?((?:[\\w.-]+|\\[[\\w:.%]+\\]):(\\d{1,5}))");

  private final String servers;
  private final String prefix;
  private final ClientProperties properties;

  /** A cluster with the default topics that needs no login. */
  public Cluster(String servers) {
    this(servers, DEFAULT_PREFIX, ClientProperties.NONE);
  }

  /**
   * Connects to nothing yet.
   *
   * @param servers HOST:PORT, or several with commas between
   * @param prefix what comes before {@code .events}, {@code .summaries} and {@code .jobs}
   * @throws KafkaFailure if either is malformed
   */
  public Cluster(String servers, String prefix, ClientProperties properties) {
    Set<String> addresses = new TreeSet<>();
    for (String server : servers.split(",", -1)) {
      Matcher parts = SERVER.matcher(server.strip());
      if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
        throw new KafkaFailure(
            server.contains("@")
                ? "a broker's address takes no login; that goes in the client properties"
                : "a broker's address is HOST:PORT, not '" + server + "'");
      }
      addresses.add(parts.group(1).toLowerCase(Locale.ROOT));
    }
    if (!prefix.matches("[\\w-][\\w.-]{0,127}")) {
      throw new KafkaFailure(
          "a topic prefix is up to 128 letters, digits, '.', '_' and '-', not '" + prefix + "'");
    }
    this.servers = String.join(",", addresses);
    this.prefix = prefix.endsWith(".") ? prefix : prefix + ".";
    this.properties = properties;
  }

  /** The brokers' addresses, in a form that is the same however they were listed. */
  public String servers() {
    return servers;
  }

  public String name(Topic topic) {
    return name(Labels.of(topic));
  }

  String name(String suffix) {
    return prefix + suffix;
  }

  /** A client's configuration: the user's properties over these defaults. */
  Map<String, Object> config(Map<String, ?> defaults) {
    Map<String, Object> config = new HashMap<>(defaults);
    // Nothing reads the clients' metrics, and setting them up delays the first record.
    config.put(CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, "");
    config.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
    config.putAll(properties.values());
    config.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, servers);
    return config;
  }

  /**
   * Logs in and asks for the topics, changing nothing.
   *
   * @return what it found, in words
   * @throws KafkaFailure if it cannot
   */
  public String probe() throws InterruptedException {
    return Topics.probe(this);
  }

  /** What a client's failure to use a topic means to the user. */
  String explain(Throwable error, String topic) {
    List<Throwable> causes = Causes.of(error);
    String detail =
        causes.stream()
            .skip(Math.max(0, causes.size() - 2))
            .map(cause -> cause instanceof IOException ? cause.toString() : cause.getMessage())
            .filter(Objects::nonNull)
            .reduce((outer, inner) -> outer.contains(inner) ? inner : outer + ": " + inner)
            .map(properties::redact)
            .orElse(error.getClass().getName());
    if (error instanceof KafkaFailure) {
      return String.valueOf(error.getMessage());
    } else if (Causes.has(error, AuthenticationException.class)) {
      return "the login at " + servers + " failed: " + detail;
    } else if (Causes.has(error, AuthorizationException.class)) {
      return servers + " does not let this login use or create topic " + topic + ": " + detail;
    } else if (Causes.isUnknownHost(error)) {
      return "the host in " + servers + " is unknown";
    } else if (Causes.has(error, TimeoutException.class)) {
      return silence();
    }
    return "cannot use topic " + topic + " at " + servers + ": " + detail;
  }

  String silence() {
    return servers + " does not answer (is it running, and is security.protocol right?)";
  }
}
