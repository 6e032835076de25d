package io.kymo.sinks.kafka;

import org.jspecify.annotations.Nullable;

/** What the value of a record is. Its header {@code kymo-format} says which, and the version. */
public enum RecordFormat {
  /** One event, with its sequence number in {@code seq}. */
  JSON("json/1"),

  /** One frame, with the sequence number of its first event in the header {@code kymo-seq}. */
  PACKED("packed/1");

  static final String HEADER = "kymo-format";
  static final String SEQUENCE_HEADER = "kymo-seq";

  final String label;

  RecordFormat(String label) {
    this.label = label;
  }

  static @Nullable RecordFormat labelled(String label) {
    return label.equals(JSON.label) ? JSON : label.equals(PACKED.label) ? PACKED : null;
  }
}
