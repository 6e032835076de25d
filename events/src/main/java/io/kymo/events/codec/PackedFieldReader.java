package io.kymo.events.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.events.RegionPath;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;

/** The payload of one frame, as it is read. */
final class PackedFieldReader implements FieldReader {
  private final List<String> texts = new ArrayList<>();
  private final List<RegionPath> paths = new ArrayList<>(List.of(RegionPath.ROOT));
  private final byte[] bytes;
  private final int version;
  private int at;

  PackedFieldReader(byte[] payload, int version) {
    this.version = version;
    bytes = payload;
  }

  boolean hasMore() {
    return at < bytes.length;
  }

  long unsigned() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE && at < bytes.length; shift += 7) {
      byte next = bytes[at++];
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw new FormatException("a number in a frame does not end");
  }

  long signed() {
    long value = unsigned();
    return (value >>> 1) ^ -(value & 1);
  }

  static int atMost(long limit, long value) {
    if (value < 0 || value > limit) {
      throw new FormatException("a frame refers to something that it does not hold");
    }
    return (int) value;
  }

  /** A count of things that take a byte or more each. */
  private int length() {
    long length = unsigned();
    return atMost((long) bytes.length - at, length);
  }

  private byte[] blob() {
    int length = length();
    at += length;
    return Arrays.copyOfRange(bytes, at - length, at);
  }

  @Override
  public long number(String name) {
    return signed();
  }

  @Override
  public @Nullable Integer optionalNumber(String name) {
    return optionalObject(name, in -> index(name));
  }

  @Override
  public @Nullable Long optionalAmount(String name) {
    return optionalObject(name, in -> amount(name));
  }

  @Override
  public boolean has(String name) {
    return version == PackedFormat.VERSION
        || version >= PackedFormat.FIRST_VERSIONS.getOrDefault(name, 1);
  }

  @Override
  public boolean flag(String name) {
    return unsigned() != 0;
  }

  @Override
  public String text(String name) {
    int number = atMost(texts.size(), unsigned());
    if (number == texts.size()) {
      texts.add(new String(blob(), UTF_8));
    }
    return texts.get(number);
  }

  @Override
  public long address(String name) {
    return unsigned();
  }

  @Override
  public long[] numbers(String name) {
    long[] values = new long[length()];
    Arrays.setAll(values, i -> signed());
    return values;
  }

  @Override
  public List<String> texts(String name) {
    return objects(name, in -> text(name));
  }

  @Override
  public RegionPath path(String name) {
    RegionPath path = paths.get(atMost(paths.size() - 1L, unsigned()));
    for (int added = length(); added > 0; added--) {
      path = path.child(text(name));
      paths.add(path);
    }
    return path;
  }

  @Override
  public <T> @Nullable T optionalObject(String name, Function<FieldReader, T> fields) {
    return flag(name) ? fields.apply(this) : null;
  }

  @Override
  public <T> List<T> objects(String name, Function<FieldReader, T> fields) {
    List<T> values = new ArrayList<>();
    for (int count = length(); count > 0; count--) {
      values.add(fields.apply(this));
    }
    return values;
  }

  @Override
  public Map<String, ?> map(String name) {
    try (JsonParser parser = Json.parser(new ByteArrayInputStream(blob()))) {
      parser.nextToken();
      return Json.readObject(parser);
    } catch (JacksonException e) {
      throw new FormatException("a result's fields are not JSON: " + e.getOriginalMessage());
    }
  }

  @Override
  public double real(String name) {
    return Double.longBitsToDouble(Long.reverseBytes(signed()));
  }
}
