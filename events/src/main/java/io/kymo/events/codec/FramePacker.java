package io.kymo.events.codec;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Tick;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a stream into frames, on one thread. A process's frame ends when it is full, and at each
 * tick, so that a writer that is killed loses at most a second.
 */
public final class FramePacker {
  private static final int FULL_EVENT_BYTES = 256 << 10;
  private static final int KERNELS_PER_CHECK = 256;

  private final Map<ProcessInfo, FrameBuilder> open = new LinkedHashMap<>();
  private final int fullBytes;
  private final Consumer<FrameBuilder> frames;

  /**
   * Hands each finished frame to the consumer.
   *
   * @param fullBytes the size at which a frame ends even if it is mostly names, which the next one
   *     must repeat
   */
  public FramePacker(int fullBytes, Consumer<FrameBuilder> frames) {
    this.fullBytes = fullBytes;
    this.frames = frames;
  }

  public void add(Batch batch) {
    List<Event> others = batch.nonKernels();
    FrameBuilder frame = null;
    int done = 0;
    for (int i = 0; i <= others.size(); i++) {
      while (done < batch.kernelsBefore(i)) {
        int to = Math.min(batch.kernelsBefore(i), done + KERNELS_PER_CHECK);
        frame = frame != null ? frame : frameOf(batch);
        frame.addKernels(batch, done, to);
        frame = endIfDue(frame, false);
        done = to;
      }
      if (i < others.size()) {
        Event event = others.get(i);
        frame = frame != null ? frame : frameOf(batch);
        frame.add(event);
        frame = endIfDue(frame, event instanceof Tick || event instanceof ProcessEnded);
      }
    }
  }

  private FrameBuilder frameOf(Batch batch) {
    return open.computeIfAbsent(batch.process(), FrameBuilder::new);
  }

  /** Returns the frame if it stays open. */
  private @Nullable FrameBuilder endIfDue(FrameBuilder frame, boolean due) {
    if (!due && frame.eventBytes() < FULL_EVENT_BYTES && frame.sizeBytes() < fullBytes) {
      return frame;
    }
    open.remove(frame.process());
    frames.accept(frame);
    return null;
  }

  /** Ends every frame now. */
  public void flush() {
    open.values().forEach(frames);
    open.clear();
  }
}
