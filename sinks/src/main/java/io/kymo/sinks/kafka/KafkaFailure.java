package io.kymo.sinks.kafka;

/** Why Kafka cannot be used, in words that hold no secret. Trying again would not help. */
public final class KafkaFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  KafkaFailure(String message) {
    super(message);
  }
}
