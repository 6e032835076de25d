package io.kymo.events;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** The open member of {@link Event}: implement it for your own processor's results. */
public non-sealed interface Result extends Event {

  /** The name of the processor that made it. */
  String processor();

  /** What sinks write: strings, numbers, booleans, and lists and maps of those. */
  Map<String, ?> fields();

  /** A result with no type of its own, which is how stored results are read back. */
  record Plain(ProcessInfo process, long timeNs, String processor, Map<String, ?> fields)
      implements Result {
    public Plain {
      fields = Collections.unmodifiableMap(new LinkedHashMap<>(fields));
    }
  }
}
