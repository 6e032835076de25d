package io.kymo.processors;

import io.kymo.events.Batch;
import io.kymo.events.codec.FramePacker;
import io.kymo.events.codec.FrameReader;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * Batches on disk, first in and first out, in a file that has no name and so is never left over.
 */
final class SpillFile implements Closeable {
  static final long FULL_BYTES = 16 << 20;

  /** Others need the disk too. */
  private static final long SPARED_BYTES = 256 << 20;

  private static final int FRAME_BYTES = 8 << 20;

  private final FileChannel file;
  private final Queue<Integer> frameLengths = new ArrayDeque<>();
  private final FrameReader frames = new FrameReader();
  private long readBytes;
  private long writtenBytes;

  /** Makes it under {@code TMPDIR}. */
  SpillFile() throws IOException {
    String named = System.getenv("TMPDIR");
    Path folder =
        Path.of(named == null || named.isEmpty() ? System.getProperty("java.io.tmpdir") : named);
    if (Files.getFileStore(folder).getUsableSpace() < SPARED_BYTES) {
      throw new IOException(folder + " is nearly full");
    }
    file =
        FileChannel.open(
            Files.createTempFile(folder, "kymo", ".spill"),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
  }

  /** Adds all of the batch or, if this fails, none. */
  void add(Batch batch) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    FramePacker packer = new FramePacker(FRAME_BYTES, frame -> packed.writeBytes(frame.toFrame()));
    packer.add(batch);
    packer.flush();
    for (ByteBuffer rest = ByteBuffer.wrap(packed.toByteArray()); rest.hasRemaining(); ) {
      file.write(rest, writtenBytes + rest.position());
    }
    frameLengths.add(packed.size());
    writtenBytes += packed.size();
  }

  boolean isEmpty() {
    return frameLengths.isEmpty();
  }

  boolean isFull() {
    return writtenBytes >= FULL_BYTES;
  }

  /** The events of the oldest batch. */
  List<Batch> remove() throws IOException {
    ByteBuffer packed = ByteBuffer.allocate(frameLengths.remove());
    while (packed.hasRemaining()) {
      if (file.read(packed, readBytes + packed.position()) < 0) {
        throw new EOFException("its spool was cut short");
      }
    }
    readBytes += packed.capacity();
    return frames.read(packed.array());
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      // Nothing in it is needed any more.
    }
  }
}
