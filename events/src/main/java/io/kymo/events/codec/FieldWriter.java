package io.kymo.events.codec;

import io.kymo.events.RegionPath;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Where a value's fields go. JSON writes their names; the packed encoding relies on their order.
 */
interface FieldWriter {
  void number(String name, long value);

  void optionalNumber(String name, @Nullable Integer value);

  void optionalAmount(String name, @Nullable Long value);

  /** NaN is unknown, and absent from JSON. */
  void real(String name, double value);

  void flag(String name, boolean value);

  void text(String name, String value);

  void address(String name, long value);

  void numbers(String name, long[] values);

  void texts(String name, List<String> values);

  void path(String name, RegionPath path);

  <T> void optionalObject(String name, @Nullable T value, BiConsumer<FieldWriter, T> fields);

  <T> void objects(String name, List<T> values, BiConsumer<FieldWriter, T> fields);

  /** An object of any JSON values. */
  void map(String name, Map<String, ?> values);

  /** Any JSON values, as fields of this object. They are for people, and are not read back. */
  default void figures(Map<String, ?> values) {}

  default void choice(String name, Enum<?> value) {
    text(name, Labels.of(value));
  }
}
