package io.kymo.events.codec;

import io.kymo.events.RegionPath;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The inverse of {@link FieldWriter}: ask for fields in the order in which they were written. */
interface FieldReader {
  /** Whether a field that older files lack is there. */
  boolean has(String name);

  long number(String name);

  @Nullable Integer optionalNumber(String name);

  @Nullable Long optionalAmount(String name);

  double real(String name);

  boolean flag(String name);

  String text(String name);

  long address(String name);

  long[] numbers(String name);

  List<String> texts(String name);

  RegionPath path(String name);

  <T> @Nullable T optionalObject(String name, Function<FieldReader, T> fields);

  <T> List<T> objects(String name, Function<FieldReader, T> fields);

  Map<String, ?> map(String name);

  default <E extends Enum<E>> E choice(String name, Class<E> type) {
    return Labels.parse(type, name, text(name));
  }

  default <T> T object(String name, Function<FieldReader, T> fields) {
    T value = optionalObject(name, fields);
    if (value == null) {
      throw new FormatException("\"" + name + "\" is missing");
    }
    return value;
  }

  /** A number that cannot be negative. */
  default long amount(String name) {
    long value = number(name);
    if (value < 0) {
      throw new FormatException("\"" + name + "\" is negative");
    }
    return value;
  }

  /** An amount that older files lack. */
  default long amountOrZero(String name) {
    return has(name) ? amount(name) : 0;
  }

  /** An amount that fits an int. */
  default int index(String name) {
    long value = amount(name);
    if (value > Integer.MAX_VALUE) {
      throw new FormatException("\"" + name + "\" is too large");
    }
    return (int) value;
  }
}
