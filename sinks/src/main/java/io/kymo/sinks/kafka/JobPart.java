package io.kymo.sinks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.events.codec.JobJson;
import io.kymo.events.summary.JobTotals;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The totals of those processes of a job that share a partition. Each replaces the last of its id,
 * so a repeat does no harm.
 *
 * @param records how many records it covers, which tells a newer part from an older one
 * @param missingRecords how many are known not to have come
 */
record JobPart(String id, long records, long missingRecords, JobTotals totals) {
  private static final byte VERSION = 1;

  byte[] toBytes() {
    byte[] name = id.getBytes(UTF_8);
    byte[] json = JobJson.part(totals);
    ByteBuffer out = ByteBuffer.allocate(2 + name.length + 2 * Long.BYTES + json.length);
    out.put(VERSION).put((byte) name.length).put(name).putLong(records).putLong(missingRecords);
    return out.put(json).array();
  }

  static JobPart parse(byte[] stored) {
    ByteBuffer in = Aggregator.openStored(stored, VERSION);
    byte[] name = new byte[in.get()];
    in.get(name);
    return new JobPart(
        new String(name, UTF_8),
        in.getLong(),
        in.getLong(),
        JobJson.readPart(Arrays.copyOfRange(stored, in.position(), stored.length)));
  }
}
