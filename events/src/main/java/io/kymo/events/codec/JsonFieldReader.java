package io.kymo.events.codec;

import io.kymo.events.RegionPath;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads fields from a parsed JSON object, and ignores those that it is not asked for. */
record JsonFieldReader(Map<?, ?> object) implements FieldReader {
  /** Doubles hold every whole number up to here, so 3.0 or 1e6 can be trusted below it. */
  private static final double EXACT_LIMIT = 0x1p53;

  @Override
  public long number(String name) {
    return wholeNumber(name, get(name));
  }

  @Override
  public @Nullable Integer optionalNumber(String name) {
    return object.containsKey(name) ? index(name) : null;
  }

  @Override
  public @Nullable Long optionalAmount(String name) {
    return has(name) ? amount(name) : null;
  }

  @Override
  public boolean flag(String name) {
    return object.containsKey(name) && as(Boolean.class, "true or false", name, get(name));
  }

  @Override
  public String text(String name) {
    return as(String.class, "text", name, get(name));
  }

  @Override
  public long address(String name) {
    try {
      return Long.parseUnsignedLong(text(name).replace("0x", ""), 16);
    } catch (NumberFormatException e) {
      throw new FormatException("\"" + name + "\" is not a hexadecimal address");
    }
  }

  @Override
  public long[] numbers(String name) {
    return list(name) instanceof Json.WholeNumbers numbers
        ? numbers.toLongs()
        : list(name).stream().mapToLong(value -> wholeNumber(name, value)).toArray();
  }

  @Override
  public List<String> texts(String name) {
    List<String> texts = new ArrayList<>();
    for (Object value : list(name)) {
      texts.add(as(String.class, "a list of texts", name, value));
    }
    return texts;
  }

  @Override
  public RegionPath path(String name) {
    return RegionPath.of(texts(name));
  }

  @Override
  public <T> @Nullable T optionalObject(String name, Function<FieldReader, T> fields) {
    return object.containsKey(name) ? fields.apply(nested(name, get(name))) : null;
  }

  @Override
  public <T> List<T> objects(String name, Function<FieldReader, T> fields) {
    return list(name).stream().map(value -> fields.apply(nested(name, value))).toList();
  }

  @Override
  public Map<String, ?> map(String name) {
    Map<String, Object> map = new LinkedHashMap<>();
    nested(name, get(name)).object.forEach((key, value) -> map.put(key.toString(), value));
    return map;
  }

  @Override
  public boolean has(String name) {
    return object.containsKey(name);
  }

  private Object get(String name) {
    Object value = object.get(name);
    if (value == null) {
      throw new FormatException("\"" + name + "\" is missing");
    }
    return value;
  }

  private List<?> list(String name) {
    return as(List.class, "a list", name, get(name));
  }

  private static JsonFieldReader nested(String name, Object value) {
    return new JsonFieldReader(as(Map.class, "an object", name, value));
  }

  private static long wholeNumber(String name, Object value) {
    if (value instanceof Double real && real == Math.rint(real) && Math.abs(real) <= EXACT_LIMIT) {
      return real.longValue();
    }
    return as(Long.class, "a whole number", name, value);
  }

  private static <T> T as(Class<T> type, String expected, String name, Object value) {
    if (!type.isInstance(value)) {
      throw new FormatException("\"" + name + "\" is not " + expected);
    }
    return type.cast(value);
  }

  @Override
  public double real(String name) {
    return has(name) ? as(Number.class, "a number", name, get(name)).doubleValue() : Double.NaN;
  }
}
