package io.kymo.events;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Brings a result's fields into the few types that JSON has, and measures them. */
final class ResultFields {
  private static final int DEPTH_LIMIT = 32;
  private static final long SIZE_LIMIT = 4 << 20;

  /** What a value counts for besides its text: about the length of a number. */
  private static final int VALUE_SIZE = 12;

  private static final ClassValue<Map<String, Method>> COMPONENTS =
      new ClassValue<>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> type) {
          Map<String, Method> accessors = new LinkedHashMap<>();
          for (RecordComponent component : type.getRecordComponents()) {
            String name = component.getName().replaceAll("([a-z0-9])([A-Z])", "$1_$2");
            component.getAccessor().setAccessible(true);
            accessors.put(name.toLowerCase(Locale.ROOT), component.getAccessor());
          }
          if (Result.class.isAssignableFrom(type)) {
            accessors.keySet().removeAll(Set.of("process", "time_ns"));
          }
          return accessors;
        }
      };

  private long size;

  static Map<String, ?> componentsOf(Object record) {
    if (!record.getClass().isRecord()) {
      throw new IllegalArgumentException(
          record.getClass().getName() + " is no record, so it must override fields()");
    }
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    try {
      for (Map.Entry<String, Method> accessor : COMPONENTS.get(record.getClass()).entrySet()) {
        fields.put(accessor.getKey(), accessor.getValue().invoke(record));
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("cannot read " + record.getClass().getName(), e);
    }
    return fields;
  }

  /** Roughly the characters that a snapshot's fields take as JSON. */
  static long sizeOf(Object value) {
    long size = VALUE_SIZE;
    if (value instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        size += entry.getKey().toString().length() + sizeOf(entry.getValue());
      }
    } else if (value instanceof List<?> list) {
      for (Object member : list) {
        size += sizeOf(member);
      }
    } else if (value instanceof String text) {
      size += text.length();
    }
    return size;
  }

  Map<String, Object> copy(Map<?, ?> fields) {
    return copyMap(fields, 0);
  }

  /** A null is an absent field. A map with no order of its own is sorted, so that runs agree. */
  private Map<String, Object> copyMap(Map<?, ?> map, int depth) {
    boolean ordered =
        map instanceof SortedMap
            || map instanceof EnumMap
            || map instanceof LinkedHashMap
            || map.getClass().getName().contains("Unmodifiable");
    Map<String, Object> copy = ordered ? new LinkedHashMap<>() : new TreeMap<>();
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      if (entry.getValue() != null) {
        copy.put(text(String.valueOf(entry.getKey())), copyValue(entry.getValue(), depth + 1));
      }
    }
    return Collections.unmodifiableMap(copy);
  }

  private Object copyValue(@Nullable Object value, int depth) {
    count(VALUE_SIZE);
    if (depth > DEPTH_LIMIT) {
      throw new IllegalArgumentException("a result nests more than " + DEPTH_LIMIT + " deep");
    } else if (value == null) {
      throw new IllegalArgumentException("a list in a result holds null");
    } else if (value instanceof Boolean) {
      return value;
    } else if (value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof AtomicLong) {
      return ((Number) value).longValue();
    } else if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      return number.doubleValue();
    } else if (value instanceof Enum<?> constant) {
      return constant.name().toLowerCase(Locale.ROOT);
    } else if (value instanceof Map<?, ?> map) {
      return copyMap(map, depth);
    } else if (value.getClass().isRecord()) {
      return copyMap(componentsOf(value), depth);
    } else if (value instanceof Collection<?> members) {
      return members.stream().map(member -> copyValue(member, depth + 1)).toList();
    } else if (value.getClass().isArray()) {
      return IntStream.range(0, Array.getLength(value))
          .mapToObj(i -> copyValue(Array.get(value, i), depth + 1))
          .toList();
    }
    return text(value.toString());
  }

  private String text(String text) {
    count(text.length());
    return text;
  }

  private void count(int characters) {
    size += characters;
    if (size > SIZE_LIMIT) {
      throw new IllegalArgumentException("a result is larger than " + (SIZE_LIMIT >> 20) + " MiB");
    }
  }
}
