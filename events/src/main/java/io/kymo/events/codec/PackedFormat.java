package io.kymo.events.codec;

import java.util.Map;
import java.util.zip.CRC32C;

/**
 * The packed encoding's frame, which holds events of one process and decodes alone.
 *
 * <pre>
 * 0  "KYMO"      4  version      8  payload bytes      12  CRC-32C of 0..12      16  CRC-32C of
 * the payload      20  payload: the process's fields, then events
 * </pre>
 *
 * <p>These integers are 32 bits, little-endian; those in the payload are varints. An event starts
 * with a tag. Tag 0 is followed by its type's name, its time and its fields. Any other is a span:
 * {@code (site + 1) << 1 | unusual}, the site's fields if it is new, its start after the previous
 * event's end, its duration, and if unusual {@code (duration - self) << 1 | incomplete}. Sites,
 * texts and region paths are numbered within the frame in order of first use.
 */
final class PackedFormat {
  private PackedFormat() {}

  static final int MAGIC = 0x4f4d594b;

  static final int VERSION = 3;

  /** The version that each later field came with. */
  static final Map<String, Integer> FIRST_VERSIONS =
      Map.of(
          "device",
          2,
          "stream",
          3,
          "kernel_ns",
          3,
          "untimed",
          3,
          "gpus",
          3,
          "device_ns",
          3,
          "sampling",
          3);

  static final int VERSION_AT = 4;
  static final int LENGTH_AT = 8;
  static final int HEADER_CHECKSUM_AT = 12;
  static final int PAYLOAD_CHECKSUM_AT = 16;
  static final int HEADER_BYTES = 20;

  /** Twice what the names of one process can take. */
  static final int PAYLOAD_LIMIT_BYTES = 512 << 20;

  static final int OTHER_EVENT_TAG = 0;

  static int checksum(byte[] bytes, int from, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, from, length);
    return (int) crc.getValue();
  }
}
