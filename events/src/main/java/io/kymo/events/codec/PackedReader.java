package io.kymo.events.codec;

import io.kymo.events.Batch;
import io.kymo.events.Site;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a sequence of frames. It yields every whole frame, whatever lies between them. */
public final class PackedReader implements EventReader {
  private static final int KNOWN_SITES_LIMIT = 100_000;

  private final Map<Site, Site> knownSites;
  private final InputStream in;
  private final ByteBuffer header =
      ByteBuffer.allocate(PackedFormat.HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
  private @Nullable FrameDecoder frame;
  private long damagedBytes;
  private long cutBytes;

  /** The stream should be buffered. */
  public PackedReader(InputStream in) {
    this(in, new HashMap<>());
  }

  PackedReader(InputStream in, Map<Site, Site> knownSites) {
    this.in = in;
    this.knownSites = knownSites;
  }

  /** Whether a file that starts with these bytes is packed. */
  public static boolean recognizes(byte[] start) {
    return start.length >= Integer.BYTES
        && ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN).getInt() == PackedFormat.MAGIC;
  }

  @Override
  public @Nullable Batch next() {
    try {
      while (frame == null || !frame.hasMore()) {
        byte[] payload = nextPayload();
        if (payload == null) {
          return null;
        }
        if (knownSites.size() > KNOWN_SITES_LIMIT) {
          knownSites.clear();
        }
        frame = new FrameDecoder(payload, header.getInt(PackedFormat.VERSION_AT), knownSites);
      }
      return frame.next();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (IllegalArgumentException e) {
      throw new FormatException("a frame is invalid: " + e.getMessage());
    }
  }

  @Override
  public List<String> losses() {
    List<String> losses = new ArrayList<>();
    if (damagedBytes > 0) {
      losses.add(damagedBytes + " bytes of it are damaged, and their events are missing");
    }
    if (cutBytes > 0) {
      losses.add("it ends " + cutBytes + " bytes into a frame, whose events are missing");
    }
    return losses;
  }

  private byte @Nullable [] nextPayload() throws IOException {
    while (findHeader()) {
      int version = header.getInt(PackedFormat.VERSION_AT);
      if (version < 1 || version > PackedFormat.VERSION) {
        throw new FormatException(
            "packed format version "
                + version
                + " is unknown; this Kymo reads up to version "
                + PackedFormat.VERSION);
      }
      int length =
          PackedFieldReader.atMost(
              PackedFormat.PAYLOAD_LIMIT_BYTES, header.getInt(PackedFormat.LENGTH_AT));
      byte[] payload = in.readNBytes(length);
      if (payload.length < length) {
        cutBytes += PackedFormat.HEADER_BYTES + payload.length;
      } else if (PackedFormat.checksum(payload, 0, length)
          != header.getInt(PackedFormat.PAYLOAD_CHECKSUM_AT)) {
        damagedBytes += PackedFormat.HEADER_BYTES + length;
      } else {
        return payload;
      }
    }
    return null;
  }

  /** Slides over the input until {@code header} holds a valid one. */
  private boolean findHeader() throws IOException {
    byte[] bytes = header.array();
    int count = in.readNBytes(bytes, 0, bytes.length);
    if (count < bytes.length) {
      cutBytes += count;
      return false;
    }
    while (header.getInt(0) != PackedFormat.MAGIC
        || header.getInt(PackedFormat.HEADER_CHECKSUM_AT)
            != PackedFormat.checksum(bytes, 0, PackedFormat.HEADER_CHECKSUM_AT)) {
      int next = in.read();
      if (next < 0) {
        damagedBytes += bytes.length;
        return false;
      }
      damagedBytes++;
      System.arraycopy(bytes, 1, bytes, 0, bytes.length - 1);
      bytes[bytes.length - 1] = (byte) next;
    }
    return true;
  }
}
