package io.kymo.events.codec;

import io.kymo.events.Event;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** Writes events as JSON Lines: one self-contained object per line. */
public final class JsonEventWriter {
  private final JsonEncoder encoder = new JsonEncoder();
  private final OutputStream out;

  /** The stream should be buffered. Its failures come as {@link UncheckedIOException}. */
  public JsonEventWriter(OutputStream out) {
    this.out = out;
  }

  public void write(Event event) {
    try {
      out.write(encoder.encode(event, JsonEncoder.UNNUMBERED));
      out.write('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Flushes the stream. */
  public void flush() {
    try {
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
