package io.kymo.sinks.files;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Tick;
import io.kymo.events.Window;
import io.kymo.events.codec.FrameBuilder;
import io.kymo.sinks.Sink;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Writes the stream as packed frames. Windows are left out: a replay makes them again. */
public final class RecordingSink implements Sink {
  private final OutputFile file;

  public RecordingSink(OutputFile file) {
    this.file = file;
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
    private final OutputStream out;
    private final Map<ProcessInfo, FrameBuilder> open = new LinkedHashMap<>();

    Frames(OutputStream out) {
      this.out = out;
    }

    @Override
    public void add(Batch batch) throws IOException {
      List<Event> others = batch.nonKernels();
      int done = 0;
      for (int i = 0; i <= others.size(); i++) {
        if (batch.kernelsBefore(i) > done) {
          frameOf(batch).addKernels(batch, done, batch.kernelsBefore(i));
          done = batch.kernelsBefore(i);
        }
        Event event = i < others.size() ? others.get(i) : null;
        if (event != null && !(event instanceof Window)) {
          frameOf(batch).add(event);
        }
        FrameBuilder frame = open.get(batch.process());
        if (frame != null
            && (frame.isFull() || event instanceof Tick || event instanceof ProcessEnded)) {
          out.write(frame.toFrame());
          out.flush();
          open.remove(batch.process());
        }
      }
    }

    private FrameBuilder frameOf(Batch batch) {
      return open.computeIfAbsent(batch.process(), FrameBuilder::new);
    }

    @Override
    public void finish() throws IOException {
      for (FrameBuilder frame : open.values()) {
        out.write(frame.toFrame());
      }
    }
  }
}
