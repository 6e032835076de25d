package io.kymo.sinks.kafka;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One frame in a spool, with what its Kafka records need.
 *
 * <pre>
 * 0  "KYSP"    4  bytes of the body    8  CRC-32C of the body    12  CRC-32C of 0..12
 * 16 body: first sequence number (8 bytes), events (4), bytes of the key (4), key, frame
 * </pre>
 *
 * Integers are big-endian.
 */
final class Entry {
  static final int HEADER_BYTES = 16;

  private static final int MAGIC = 0x4b595350;
  private static final int BODY_CHECKSUM_AT = 8;
  private static final int HEADER_CHECKSUM_AT = 12;
  private static final int NUMBERS_BYTES = 16;

  /** The process's id. */
  final byte[] key;

  final long firstSequence;
  final int count;
  final byte[] frame;

  Entry(byte[] key, long firstSequence, int count, byte[] frame) {
    this.key = key;
    this.firstSequence = firstSequence;
    this.count = count;
    this.frame = frame;
  }

  int sizeBytes() {
    return HEADER_BYTES + NUMBERS_BYTES + key.length + frame.length;
  }

  byte[] toBytes() {
    ByteBuffer bytes = ByteBuffer.allocate(sizeBytes()).position(HEADER_BYTES);
    bytes.putLong(firstSequence).putInt(count).putInt(key.length).put(key).put(frame);
    bytes.rewind().putInt(MAGIC).putInt(sizeBytes() - HEADER_BYTES);
    bytes.putInt(checksum(bytes.array(), HEADER_BYTES, sizeBytes()));
    return bytes.putInt(checksum(bytes.array(), 0, HEADER_CHECKSUM_AT)).array();
  }

  /** The size of the entry that starts with these bytes, or 0 if they are no header. */
  static int sizeOf(byte[] header) {
    ByteBuffer fields = ByteBuffer.wrap(header);
    return fields.getInt() == MAGIC
            && fields.getInt(HEADER_CHECKSUM_AT) == checksum(header, 0, HEADER_CHECKSUM_AT)
        ? HEADER_BYTES + fields.getInt()
        : 0;
  }

  /** The inverse of {@link #toBytes}; null if the body is damaged. */
  static @Nullable Entry parse(byte[] bytes) {
    ByteBuffer fields = ByteBuffer.wrap(bytes).position(HEADER_BYTES);
    if (fields.getInt(BODY_CHECKSUM_AT) != checksum(bytes, HEADER_BYTES, bytes.length)) {
      return null;
    }
    long firstSequence = fields.getLong();
    int count = fields.getInt();
    byte[] key = new byte[fields.getInt()];
    fields.get(key);
    return new Entry(
        key, firstSequence, count, Arrays.copyOfRange(bytes, fields.position(), bytes.length));
  }

  private static int checksum(byte[] bytes, int from, int to) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, from, to - from);
    return (int) crc.getValue();
  }
}
