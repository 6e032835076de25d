package io.kymo.events.codec;

import io.kymo.events.Batch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads stored events back. */
public interface EventReader {
  /**
   * The next events, or null at the end.
   *
   * @throws FormatException if the input cannot be understood
   */
  @Nullable Batch next();

  /** What had to be skipped so far, as a clause each, such as "it ends in the middle of line 9". */
  List<String> losses();
}
