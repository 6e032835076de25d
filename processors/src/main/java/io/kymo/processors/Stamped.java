package io.kymo.processors;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Notice;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Result;
import java.util.Map;
import java.util.Objects;

/**
 * A result on its way through the pipeline. Built-in sinks read the snapshot, so that they run none
 * of a processor's code; later processors get the original.
 */
record Stamped(Result original, Result.Plain snapshot) implements Result {

  /** Any other event is returned as it is. */
  static Event stamp(Event event, String processor) {
    Objects.requireNonNull(event.process(), "a result has no process");
    if (event instanceof Notice notice) {
      Objects.requireNonNull(notice.text(), "a notice has no text");
    }
    if (!(event instanceof Result result)) {
      return event;
    }
    Result.Plain copy = result.snapshot();
    Result.Plain named = new Result.Plain(copy.process(), copy.timeNs(), processor, copy.fields());
    return new Stamped(
        result instanceof Result.Plain && !processor.equals(result.processor()) ? named : result,
        named);
  }

  /** Results come in batches of their own, so one with kernels needs no look. */
  static Batch originals(Batch batch) {
    return batch.kernelCount() > 0 || batch.ofType(Stamped.class).isEmpty()
        ? batch
        : batch.mapNonKernels(event -> event instanceof Stamped s ? s.original : event);
  }

  boolean isTyped() {
    return !(original instanceof Result.Plain);
  }

  @Override
  public ProcessInfo process() {
    return snapshot.process();
  }

  @Override
  public long timeNs() {
    return snapshot.timeNs();
  }

  @Override
  public String processor() {
    return snapshot.processor();
  }

  @Override
  public Map<String, ?> fields() {
    return snapshot.fields();
  }
}
