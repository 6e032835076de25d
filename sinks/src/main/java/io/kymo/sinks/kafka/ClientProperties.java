package io.kymo.sinks.kafka;

import io.kymo.sinks.files.OutputFile;
import io.kymo.sinks.files.TypedFile;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The user's properties for Kafka's clients. Nothing that this class says shows a secret. */
public final class ClientProperties {
  public static final ClientProperties NONE = new ClientProperties(Map.of());

  private static final int FILE_LIMIT_BYTES = 1 << 20;
  private static final Pattern KEY = Pattern.compile("[\\w.-]+");
  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(?i).*(jaas|password|passphrase|secret|credential|user\\.info|token$|\\.key$|\\.pem$).*");

  private final Map<String, String> values;

  public ClientProperties(Map<String, String> values) {
    this.values = Map.copyOf(values);
  }

  /**
   * Reads a Java properties file, in UTF-8.
   *
   * @throws KafkaFailure if it cannot be read, or is something else
   */
  public static ClientProperties read(Path file) {
    Properties loaded = new Properties();
    try {
      loaded.load(new StringReader(TypedFile.read(file, FILE_LIMIT_BYTES)));
    } catch (IOException | IllegalArgumentException e) {
      throw new KafkaFailure("cannot read " + file + ": " + OutputFile.reason(e));
    }
    Map<String, String> values = new HashMap<>();
    for (String key : loaded.stringPropertyNames()) {
      // The line is not shown: it may be the second half of a secret.
      if (!KEY.matcher(key).matches()) {
        throw new KafkaFailure(
            "cannot read "
                + file
                + ": a line is not KEY=VALUE. If a value goes on in the next line, \\ must be the last character of its own.");
      }
      values.put(key, loaded.getProperty(key));
    }
    return new ClientProperties(values);
  }

  /** Whether the value of this property must stay off command lines. */
  public static boolean isSecret(String key) {
    return SECRET_KEY.matcher(key).matches();
  }

  /** These, with the others taking their place where both have a key. */
  public ClientProperties overriddenBy(Map<String, String> others) {
    Map<String, String> merged = new HashMap<>(values);
    merged.putAll(others);
    return new ClientProperties(merged);
  }

  Map<String, String> values() {
    return values;
  }

  /**
   * Finds the mistakes that show without a broker.
   *
   * @throws KafkaFailure for the first
   */
  public void check() {
    if (values.isEmpty()) {
      return; // and leaves Kafka's classes unloaded
    }
    if (values.containsKey(ProducerConfig.TRANSACTIONAL_ID_CONFIG)) {
      throw new KafkaFailure("transactional.id cannot be set: Kymo uses no transactions");
    }
    Map<String, Object> config = new HashMap<>(values);
    config.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, "unused:1");
    config.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    config.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    ProducerConfig parsed;
    try {
      parsed = new ProducerConfig(config);
    } catch (ConfigException e) {
      throw new KafkaFailure(
          "a Kafka property is wrong: " + redact(String.valueOf(e.getMessage())));
    }
    checkLogin(parsed);
  }

  private static void checkLogin(ProducerConfig config) {
    String protocol = config.getString(CommonClientConfigs.SECURITY_PROTOCOL_CONFIG);
    boolean usesSasl = protocol.toUpperCase(Locale.ROOT).startsWith("SASL");
    if (!usesSasl && config.getPassword(SaslConfigs.SASL_JAAS_CONFIG) != null) {
      throw new KafkaFailure(
          "sasl.jaas.config is set, but security.protocol is not SASL_SSL or SASL_PLAINTEXT");
    }
    try {
      if (usesSasl) {
        JaasContext.loadClientContext(config.values());
      }
    } catch (RuntimeException e) { // its message quotes pieces of the value
      throw new KafkaFailure(
          "sasl.jaas.config is missing or malformed. Its form is: org.apache.kafka.common.security.plain.PlainLoginModule required username=\"NAME\" password=\"PASSWORD\";");
    }
  }

  /** The message, less every word of a secret value. */
  String redact(String message) {
    String redacted = message;
    for (Map.Entry<String, String> property : values.entrySet()) {
      if (isSecret(property.getKey())) {
        for (String word : property.getValue().split("[\\s\"';=]+", -1)) {
          if (!word.isEmpty() && !word.matches("required|username|password|org\\.apache\\..*")) {
            redacted =
                redacted.replaceAll("(?<![\\w.])" + Pattern.quote(word) + "(?!\\.?\\w)", "***");
          }
        }
      }
    }
    return redacted;
  }
}
