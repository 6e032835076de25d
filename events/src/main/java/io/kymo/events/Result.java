package io.kymo.events;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The open member of {@link Event}: implement it for your own processor's results. A record needs
 * no methods:
 *
 * <pre>{@code
 * record Slow(ProcessInfo process, long timeNs, String name, long durationNs) implements Result {}
 * }</pre>
 *
 * <p>Later processors get the object itself, so it must not change. Files, Kafka and the report get
 * its {@link #fields}.
 */
public non-sealed interface Result extends Event {

  /** The name of the processor that made it. By default, that of the outermost class around it. */
  default String processor() {
    return getClass().getNestHost().getSimpleName();
  }

  /**
   * What sinks write: strings, numbers, booleans, and lists, maps and records of those. By default,
   * a record's components but {@code process} and {@code timeNs}, with {@code durationNs} written
   * as {@code duration_ns}.
   */
  default Map<String, ?> fields() {
    return ResultFields.componentsOf(this);
  }

  /**
   * A copy that shares nothing with this one, and equals what is read back from a file.
   *
   * @throws IllegalArgumentException if the fields are too large or too deep to be stored
   */
  default Plain snapshot() {
    return new Plain(process(), timeNs(), processor(), new ResultFields().copy(fields()));
  }

  /** A result with no type of its own, which is how stored results are read back. */
  record Plain(ProcessInfo process, long timeNs, String processor, Map<String, ?> fields)
      implements Result {
    public Plain {
      fields = Collections.unmodifiableMap(new LinkedHashMap<>(fields));
    }
  }
}
