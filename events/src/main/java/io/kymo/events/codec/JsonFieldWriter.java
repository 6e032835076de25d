package io.kymo.events.codec;

import io.kymo.events.RegionPath;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** Writes fields into the open JSON object. A false flag or an absent value is left out. */
record JsonFieldWriter(JsonGenerator json) implements FieldWriter {
  @Override
  public void number(String name, long value) {
    json.writeNumberProperty(name, value);
  }

  @Override
  public void optionalNumber(String name, @Nullable Integer value) {
    if (value != null) {
      number(name, value);
    }
  }

  @Override
  public void optionalAmount(String name, @Nullable Long value) {
    if (value != null) {
      number(name, value);
    }
  }

  @Override
  public void figures(Map<String, ?> values) {
    values.forEach((name, value) -> Json.writeValue(json.writeName(name), value));
  }

  @Override
  public void flag(String name, boolean value) {
    if (value) {
      json.writeBooleanProperty(name, true);
    }
  }

  @Override
  public void text(String name, String value) {
    json.writeStringProperty(name, value);
  }

  /** As text, since JSON readers round numbers past 2^53. */
  @Override
  public void address(String name, long value) {
    text(name, "0x" + Long.toHexString(value));
  }

  @Override
  public void numbers(String name, long[] values) {
    json.writeName(name).writeArray(values, 0, values.length);
  }

  @Override
  public void texts(String name, List<String> values) {
    Json.writeValue(json.writeName(name), values);
  }

  @Override
  public void path(String name, RegionPath path) {
    texts(name, path.names());
  }

  @Override
  public <T> void optionalObject(
      String name, @Nullable T value, BiConsumer<FieldWriter, T> fields) {
    if (value != null) {
      json.writeObjectPropertyStart(name);
      fields.accept(this, value);
      json.writeEndObject();
    }
  }

  @Override
  public <T> void objects(String name, List<T> values, BiConsumer<FieldWriter, T> fields) {
    json.writeArrayPropertyStart(name);
    for (T value : values) {
      json.writeStartObject();
      fields.accept(this, value);
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  @Override
  public void map(String name, Map<String, ?> values) {
    Json.writeValue(json.writeName(name), values);
  }

  @Override
  public void real(String name, double value) {
    if (Double.isFinite(value)) {
      json.writeNumberProperty(name, value);
    }
  }
}
