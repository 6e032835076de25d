package io.kymo.deployment;

import io.kymo.deployment.config.Assignment;
import io.kymo.deployment.config.Defaults;
import io.kymo.sinks.kafka.ClientProperties;
import io.kymo.sinks.kafka.Cluster;
import io.kymo.sinks.kafka.KafkaFailure;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that say which Kafka to use, and how to log in. */
final class ClusterOptions {
  private static final String PROPERTY = Assignment.KAFKA_PROPERTY;

  @Option(
      names = "--kafka",
      paramLabel = "HOST:PORT",
      description = "The Kafka brokers, with commas between.")
  @Nullable String servers;

  @Option(
      names = "--kafka-prefix",
      paramLabel = "NAME",
      description = "Use the topics NAME.events, NAME.summaries and NAME.jobs; default kymo.")
  @Nullable String prefix;

  @Option(
      names = "--kafka-config",
      paramLabel = "F.properties",
      description = "Read client properties, such as those for TLS and SASL.")
  @Nullable Path config;

  @Option(
      names = PROPERTY,
      paramLabel = "KEY=VALUE",
      description = "Set one client property that is no secret.")
  List<String> properties = new ArrayList<>();

  @Spec(Spec.Target.MIXEE)
  @Nullable CommandSpec command;

  private @Nullable Cluster cluster;

  boolean isSet() {
    return servers != null;
  }

  /** Reads and checks what the options name, the first time. */
  Cluster cluster() {
    if (servers == null) {
      throw new UsageException("name the brokers with --kafka HOST:PORT");
    }
    try {
      if (cluster == null) {
        KafkaJars.require();
        ClientProperties all =
            (config == null ? ClientProperties.NONE : ClientProperties.read(config))
                .overriddenBy(stated());
        all.check();
        cluster =
            new Cluster(servers, Objects.requireNonNullElse(prefix, Cluster.DEFAULT_PREFIX), all);
      }
      return cluster;
    } catch (KafkaFailure e) {
      throw new UsageException(String.valueOf(e.getMessage()));
    }
  }

  /** The properties of the config file, the variable and the flags, each over those before it. */
  Map<String, String> stated() {
    Map<String, String> stated = new HashMap<>();
    CommandLine line = Objects.requireNonNull(command).commandLine();
    OptionSpec option = line.getCommandSpec().findOption(PROPERTY);
    Defaults defaults = Defaults.of(line.getCommandSpec());
    defaults.inFile(option).ifPresent(set -> add(set.value(), false, stated));
    defaults.inVariable(option).ifPresent(set -> add(set.value(), false, stated));
    if (line.getParseResult().hasMatchedOption(option)) {
      properties.forEach(typed -> add(typed, true, stated));
    }
    return stated;
  }

  private static void add(String lines, boolean typed, Map<String, String> stated) {
    for (String line : lines.lines().filter(each -> !each.isBlank()).toList()) {
      String[] parts = line.split("=", 2);
      String key = parts[0].strip();
      if (parts.length < 2 || !key.matches("[\\w.-]+")) {
        throw new UsageException(PROPERTY + " takes KEY=VALUE");
      } else if (typed && ClientProperties.isSecret(key)) {
        throw new UsageException(
            key
                + " is a secret, and every user of a node can read command lines. Put it in the file of --kafka-config, or in KYMO_KAFKA_PROPERTY.");
      }
      stated.put(key, parts[1]);
    }
  }

  /** The options that take another command to the same topics. */
  String asArguments(boolean withPrefix) {
    return "--kafka "
        + Messages.shellPattern(cluster().servers())
        + (prefix == null || !withPrefix ? "" : " --kafka-prefix " + prefix)
        + (config == null ? "" : " --kafka-config " + Messages.shellPattern(config.toString()));
  }
}
