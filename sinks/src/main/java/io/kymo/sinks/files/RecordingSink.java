package io.kymo.sinks.files;

import io.kymo.events.Batch;
import io.kymo.events.codec.FrameBuilder;
import io.kymo.events.codec.FramePacker;
import io.kymo.events.plugin.Delivery;
import io.kymo.sinks.Sink;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Writes the stream as packed frames. Windows are left out: a replay makes them again. */
public final class RecordingSink implements Sink {
  private final OutputFile file;

  public RecordingSink(OutputFile file) {
    this.file = file;
  }

  @Override
  public Delivery delivery() {
    return Delivery.DIRECT;
  }

  @Override
  public String name() {
    return "the recording";
  }

  @Override
  public Mono<Void> consume(Flux<Batch> batches) {
    return Encoder.write(batches, file, Frames::new);
  }

  private static final class Frames implements Encoder {
    private static final int FULL_BYTES = 8 << 20;

    private final FramePacker packer;

    Frames(OutputStream out) {
      packer = new FramePacker(FULL_BYTES, frame -> write(frame, out));
    }

    private static void write(FrameBuilder frame, OutputStream out) {
      try {
        out.write(frame.toFrame());
        out.flush();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void add(Batch batch) {
      packer.add(batch.withoutWindows());
    }

    @Override
    public void finish() {
      packer.flush();
    }
  }
}
