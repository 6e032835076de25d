package io.kymo.sinks.kafka;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.errors.RetriableException;

/** Kafka's clients, futures and Reactor each wrap the exception that says what happened. */
final class Causes {
  private Causes() {}

  /** Outermost first. */
  static List<Throwable> of(Throwable error) {
    List<Throwable> causes = new ArrayList<>();
    for (Throwable at = error; at != null && !causes.contains(at); at = at.getCause()) {
      causes.add(at);
    }
    return causes;
  }

  static boolean has(Throwable error, Class<? extends Throwable> type) {
    return of(error).stream().anyMatch(type::isInstance);
  }

  static boolean isUnknownHost(Throwable error) {
    return of(error).stream()
        .anyMatch(cause -> String.valueOf(cause.getMessage()).contains("No resolvable bootstrap"));
  }

  /** Whether the same request may succeed later. */
  static boolean isPassing(Throwable error) {
    return has(error, RetriableException.class) || isUnknownHost(error);
  }
}
