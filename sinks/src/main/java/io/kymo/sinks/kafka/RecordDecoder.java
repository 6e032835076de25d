package io.kymo.sinks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.events.Batch;
import io.kymo.events.ProcessInfo;
import io.kymo.events.codec.FormatException;
import io.kymo.events.codec.FrameReader;
import io.kymo.events.codec.NumberedEvent;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Reads records of either format, on one thread. */
final class RecordDecoder {
  /** Consecutive events of one process. */
  record Run(long firstSequence, List<Batch> batches) {
    ProcessInfo process() {
      return batches.get(0).process();
    }
  }

  private final FrameReader frames = new FrameReader();

  /**
   * A record without headers is taken for JSON, since tools that copy records often drop them.
   *
   * @throws FormatException if it is foreign or damaged
   */
  Run decode(Headers headers, byte @Nullable [] value) {
    String label =
        Objects.requireNonNullElse(text(headers, RecordFormat.HEADER), RecordFormat.JSON.label);
    RecordFormat format = RecordFormat.labelled(label);
    if (format == null) {
      String shown = label.substring(0, Math.min(40, label.length()));
      throw new FormatException("format " + shown + " is unknown; a newer Kymo may know it");
    } else if (value == null) {
      throw new FormatException("it has no value");
    } else if (format == RecordFormat.JSON) {
      NumberedEvent numbered = NumberedEvent.parse(value);
      return new Run(numbered.sequence(), List.of(Batch.of(numbered.event())));
    }
    String sequence = text(headers, RecordFormat.SEQUENCE_HEADER);
    if (sequence == null || !sequence.matches("\\d{1,17}")) {
      throw new FormatException("it has no sequence number");
    }
    return new Run(Long.parseLong(sequence), frames.read(value));
  }

  private static @Nullable String text(Headers headers, String key) {
    Header header = headers.lastHeader(key);
    return header == null || header.value() == null ? null : new String(header.value(), UTF_8);
  }
}
