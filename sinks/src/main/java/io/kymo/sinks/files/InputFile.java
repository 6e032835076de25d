package io.kymo.sinks.files;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Notice;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessStarted;
import io.kymo.events.codec.EventReader;
import io.kymo.events.codec.FormatException;
import io.kymo.events.codec.JsonReader;
import io.kymo.events.codec.PackedReader;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** One open recording, events file or summary. Its content says which it is, not its name. */
final class InputFile implements Closeable {
  private static final int SNIFFED_BYTES = 4;

  private final Path path;
  private final InputStream stream;
  private final EventReader reader;
  private final Set<ProcessInfo> started = new HashSet<>();
  private final Set<ProcessInfo> repeated = new HashSet<>();

  /** Each process seen, with the time of an event of it. */
  private final Map<ProcessInfo, Long> seen = new LinkedHashMap<>();

  private @Nullable Iterator<Batch> notices;

  InputFile(Path path, LongConsumer onBytesRead) {
    this.path = path;
    try {
      stream = new BufferedInputStream(counting(Files.newInputStream(path), onBytesRead), 1 << 16);
      stream.mark(SNIFFED_BYTES);
      boolean packed = PackedReader.recognizes(stream.readNBytes(SNIFFED_BYTES));
      stream.reset();
      // The name counts only when a recording's first bytes are the damaged ones.
      packed |= path.toString().endsWith(".kymo") && !looksLikeJson(stream);
      reader = packed ? new PackedReader(stream) : new JsonReader(stream);
    } catch (IOException | JacksonException e) {
      throw failure(OutputFile.reason(e));
    }
  }

  private static boolean looksLikeJson(InputStream stream) throws IOException {
    stream.mark(1);
    int first = stream.read();
    stream.reset();
    return first == '{';
  }

  private static InputStream counting(InputStream in, LongConsumer onBytesRead) {
    return new FilterInputStream(in) {
      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        int count = super.read(bytes, offset, length);
        onBytesRead.accept(Math.max(0, count));
        return count;
      }

      @Override
      public int available() {
        return 0; // asking a pipe fails
      }
    };
  }

  /**
   * The next batch, or null at the end. A process that starts again, as in files joined with cat,
   * is read once. What the file has lost comes last, as a notice to each process.
   */
  @Nullable Batch next() {
    for (Batch batch; notices == null && (batch = read()) != null; ) {
      Event first = batch.first();
      if (first instanceof ProcessStarted && !started.add(batch.process())) {
        repeated.add(batch.process());
      }
      if (!repeated.contains(batch.process())) {
        seen.put(batch.process(), first.timeNs());
        return batch;
      }
    }
    if (notices == null) {
      notices = lossNotices().iterator();
    }
    return notices.hasNext() ? notices.next() : null;
  }

  private @Nullable Batch read() {
    try {
      return reader.next();
    } catch (FormatException | UncheckedIOException e) {
      throw failure(
          path.toString().endsWith(".csv")
              ? "CSV cannot be read back; use the summary"
              : String.valueOf(e.getMessage()));
    }
  }

  private List<Batch> lossNotices() {
    List<Batch> batches = new ArrayList<>();
    for (String loss : reader.losses()) {
      if (seen.isEmpty()) {
        throw failure(loss);
      }
      String text = path.getFileName() + " is incomplete: " + loss + ".";
      seen.forEach((process, timeNs) -> batches.add(Batch.of(new Notice(process, timeNs, text))));
    }
    return batches;
  }

  FormatException failure(String cause) {
    return new FormatException("cannot read " + path + ": " + cause);
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }
}
