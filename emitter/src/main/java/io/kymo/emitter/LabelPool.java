package io.kymo.emitter;

import io.kymo.events.Device;
import io.kymo.events.Kind;
import io.kymo.events.Timing;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One process's labels, interned. */
final class LabelPool {
  static final String OTHER = "(other)";

  /** Above the connector's limit, so only Java callers and copies' spaces can reach it. */
  private static final int LIMIT = 80_000;

  private final Map<List<Object>, Label> labels = new HashMap<>();

  Label of(Kind kind, String name, @Nullable Device device, Timing timing) {
    List<Object> key = List.of(kind, name, device == null ? "" : device, timing);
    Label label = labels.get(key);
    if (label == null && labels.size() >= LIMIT && !name.equals(OTHER)) {
      return of(kind, OTHER, device, timing);
    } else if (label == null) {
      label = new Label(kind, name, device, timing);
      labels.put(key, label);
    }
    return label;
  }

  Label of(Kind kind, String name) {
    return of(kind, name, null, Timing.HOST);
  }
}
