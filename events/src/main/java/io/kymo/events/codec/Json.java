package io.kymo.events.codec;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonFactory;

/** Jackson's streaming API, as set up here. Its data binding would triple the start-up time. */
final class Json {
  private Json() {}

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .rootValueSeparator("")
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .build();

  static JsonGenerator generator(OutputStream out) {
    return FACTORY.createGenerator(ObjectWriteContext.empty(), out);
  }

  static JsonParser parser(InputStream in) {
    return FACTORY.createParser(ObjectReadContext.empty(), in);
  }

  /** One object, whose fields the caller writes. */
  static byte[] encode(Consumer<FieldWriter> fields) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = generator(bytes)) {
      json.writeStartObject();
      fields.accept(new JsonFieldWriter(json));
      json.writeEndObject();
    }
    return bytes.toByteArray();
  }

  /** What the caller makes of bytes that are one object, and nothing more. */
  static <T> T decode(byte[] bytes, Function<FieldReader, T> fields) {
    try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), bytes)) {
      parser.nextToken();
      T value = fields.apply(new JsonFieldReader(readObject(parser)));
      if (parser.nextToken() != null) {
        throw new FormatException("more follows the JSON object");
      }
      return value;
    } catch (JacksonException | IllegalArgumentException e) {
      throw new FormatException("it is not valid JSON");
    }
  }

  /** The object at the parser's current token, as maps, lists and scalars, less its nulls. */
  static Map<String, Object> readObject(JsonParser parser) {
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      throw new FormatException("expected a JSON object");
    }
    Map<String, Object> object = new LinkedHashMap<>();
    for (String name; (name = parser.nextName()) != null; ) {
      if (parser.nextToken() != JsonToken.VALUE_NULL
          && object.put(name, readValue(parser)) != null) {
        throw new FormatException("\"" + name + "\" occurs twice");
      }
    }
    return object;
  }

  private static Object readValue(JsonParser parser) {
    return switch (parser.currentToken()) {
      case START_OBJECT -> readObject(parser);
      case START_ARRAY -> readArray(parser);
      case VALUE_NUMBER_INT -> Long.valueOf(parser.getLongValue());
      case VALUE_NUMBER_FLOAT -> Double.valueOf(parser.getDoubleValue());
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      case VALUE_STRING -> parser.getString();
      default -> throw new FormatException("a list holds null");
    };
  }

  private static List<?> readArray(JsonParser parser) {
    WholeNumbers numbers = new WholeNumbers();
    while (parser.nextToken() == JsonToken.VALUE_NUMBER_INT) {
      numbers.append(parser.getLongValue());
    }
    if (parser.currentToken() == JsonToken.END_ARRAY) {
      return numbers;
    }
    List<Object> values = new ArrayList<>(numbers);
    do {
      values.add(readValue(parser));
    } while (parser.nextToken() != JsonToken.END_ARRAY);
    return values;
  }

  /** A list without a box for each number: histograms are most of a summary. */
  static final class WholeNumbers extends AbstractList<Long> {
    private static final long[] NONE = new long[0];
    private long[] values = NONE;
    private int size;

    private void append(long value) {
      values = size < values.length ? values : Arrays.copyOf(values, Math.max(64, 2 * size));
      values[size++] = value;
    }

    long[] toLongs() {
      return Arrays.copyOf(values, size);
    }

    @Override
    public Long get(int index) {
      return values[Objects.checkIndex(index, size)];
    }

    @Override
    public int size() {
      return size;
    }
  }

  static void writeValue(JsonGenerator json, @Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      json.writeStartObject();
      map.forEach((name, member) -> writeValue(json.writeName(String.valueOf(name)), member));
      json.writeEndObject();
    } else if (value instanceof Iterable<?> values) {
      json.writeStartArray();
      values.forEach(member -> writeValue(json, member));
      json.writeEndArray();
    } else if (value instanceof Double || value instanceof Float) {
      json.writeNumber(((Number) value).doubleValue());
    } else if (value instanceof Number number) {
      json.writeNumber(number.toString());
    } else if (value instanceof Boolean flag) {
      json.writeBoolean(flag);
    } else if (value == null) {
      json.writeNull();
    } else {
      json.writeString(value.toString());
    }
  }
}
