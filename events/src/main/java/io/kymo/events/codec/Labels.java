package io.kymo.events.codec;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** The spelling of enum constants in files and reports: lower case. */
public final class Labels {
  private Labels() {}

  private static final ClassValue<Map<String, Object>> CONSTANTS =
      new ClassValue<>() {
        @Override
        protected Map<String, Object> computeValue(Class<?> type) {
          Map<String, Object> constants = new LinkedHashMap<>();
          for (Object constant : type.getEnumConstants()) {
            constants.put(of((Enum<?>) constant), constant);
          }
          return constants;
        }
      };

  public static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  static <E extends Enum<E>> E parse(Class<E> type, String field, String label) {
    Object constant = CONSTANTS.get(type).get(label);
    if (constant == null) {
      throw new FormatException(
          "\"" + field + "\" is \"" + label + "\", not one of " + CONSTANTS.get(type).keySet());
    }
    return type.cast(constant);
  }
}
