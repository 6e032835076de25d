package io.kymo.events.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.events.RegionPath;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** The bytes of one frame, as they are written. */
final class PackedFieldWriter implements FieldWriter {
  private static final int VARINT_LIMIT_BYTES = 10;

  private final Map<String, Integer> texts = new HashMap<>();
  private final Map<RegionPath, Integer> paths = new HashMap<>(Map.of(RegionPath.ROOT, 0));
  private byte[] bytes = new byte[1024];
  private int size = PackedFormat.HEADER_BYTES;
  private int textBytes;

  /** The bytes so far that a new frame would not have to repeat. */
  int eventBytes() {
    return size - textBytes;
  }

  int size() {
    return size;
  }

  void unsigned(long value) {
    reserve(VARINT_LIMIT_BYTES);
    while ((value & ~0x7fL) != 0) {
      bytes[size++] = (byte) (value | 0x80);
      value >>>= 7;
    }
    bytes[size++] = (byte) value;
  }

  void signed(long value) {
    unsigned((value << 1) ^ (value >> 63));
  }

  private void blob(byte[] content) {
    unsigned(content.length);
    reserve(content.length);
    System.arraycopy(content, 0, bytes, size, content.length);
    size += content.length;
  }

  private void reserve(int more) {
    if (size + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, size + more));
    }
  }

  byte[] toFrame() {
    int length = size - PackedFormat.HEADER_BYTES;
    ByteBuffer header = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    header.putInt(PackedFormat.MAGIC).putInt(PackedFormat.VERSION).putInt(length);
    header.putInt(PackedFormat.checksum(bytes, 0, PackedFormat.HEADER_CHECKSUM_AT));
    header.putInt(PackedFormat.checksum(bytes, PackedFormat.HEADER_BYTES, length));
    return Arrays.copyOf(bytes, size);
  }

  @Override
  public void number(String name, long value) {
    signed(value);
  }

  @Override
  public void optionalNumber(String name, @Nullable Integer value) {
    optionalObject(name, value, (out, present) -> signed(present));
  }

  @Override
  public void optionalAmount(String name, @Nullable Long value) {
    optionalObject(name, value, (out, present) -> signed(present));
  }

  @Override
  public void flag(String name, boolean value) {
    unsigned(value ? 1 : 0);
  }

  @Override
  public void text(String name, String value) {
    Integer known = texts.get(value);
    unsigned(known != null ? known : texts.size());
    if (known == null) {
      texts.put(value, texts.size());
      byte[] encoded = value.getBytes(UTF_8);
      textBytes += encoded.length;
      blob(encoded);
    }
  }

  @Override
  public void address(String name, long value) {
    unsigned(value);
  }

  @Override
  public void numbers(String name, long[] values) {
    unsigned(values.length);
    for (long value : values) {
      signed(value);
    }
  }

  @Override
  public void texts(String name, List<String> values) {
    objects(name, values, (out, value) -> text(name, value));
  }

  /** The number of its longest known beginning, then the names after that. */
  @Override
  public void path(String name, RegionPath path) {
    Deque<RegionPath> unknown = new ArrayDeque<>();
    Integer known;
    for (RegionPath at = path; (known = paths.get(at)) == null; at = at.parent()) {
      unknown.push(at);
    }
    unsigned(known);
    unsigned(unknown.size());
    for (RegionPath added : unknown) {
      paths.put(added, paths.size());
      text(name, added.name());
    }
  }

  @Override
  public <T> void optionalObject(
      String name, @Nullable T value, BiConsumer<FieldWriter, T> fields) {
    flag(name, value != null);
    if (value != null) {
      fields.accept(this, value);
    }
  }

  @Override
  public <T> void objects(String name, List<T> values, BiConsumer<FieldWriter, T> fields) {
    unsigned(values.size());
    values.forEach(value -> fields.accept(this, value));
  }

  @Override
  public void map(String name, Map<String, ?> values) {
    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    try (JsonGenerator json = Json.generator(encoded)) {
      Json.writeValue(json, values);
    }
    blob(encoded.toByteArray());
  }

  @Override
  public void real(String name, double value) {
    signed(Long.reverseBytes(Double.doubleToLongBits(value)));
  }
}
