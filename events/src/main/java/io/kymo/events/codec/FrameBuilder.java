package io.kymo.events.codec;

import io.kymo.events.Batch;
import io.kymo.events.DeepCopy;
import io.kymo.events.Event;
import io.kymo.events.Kernel;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Site;
import io.kymo.events.Span;
import java.util.HashMap;
import java.util.Map;

/** Packs events of one process into one frame. */
public final class FrameBuilder {
  private final ProcessInfo process;
  private final PackedFieldWriter out = new PackedFieldWriter();
  private final Map<Site, Integer> sites = new HashMap<>();
  private long previousEndNs;
  private int count;

  public FrameBuilder(ProcessInfo process) {
    this.process = process;
    PartFields.writeProcess(out, process);
  }

  /** Adds the batch's kernels from one index up to another. */
  public void addKernels(Batch batch, int from, int to) {
    count += to - from;
    for (int i = from; i < to; i++) {
      Kernel kernel = batch.kernel(i);
      addSpan(
          kernel.site(),
          kernel.timeNs(),
          kernel.durationNs(),
          kernel.selfNs(),
          kernel.incomplete());
    }
  }

  public void add(Event event) {
    count++;
    if (event instanceof Span span) {
      addSpan(span.site(), span.timeNs(), span.durationNs(), span.selfNs(), span.incomplete());
      if (span instanceof DeepCopy copy) {
        PartFields.writeCopy(out, copy);
      }
    } else {
      EventType<?> type = EventType.of(event);
      out.unsigned(PackedFormat.OTHER_EVENT_TAG);
      out.text("type", type.name());
      out.signed(event.timeNs() - previousEndNs);
      previousEndNs = event.timeNs();
      type.write(out, event);
    }
  }

  private void addSpan(Site site, long timeNs, long durationNs, long selfNs, boolean incomplete) {
    Integer known = sites.get(site);
    boolean unusual = selfNs != durationNs || incomplete;
    out.unsigned((((known != null ? known : sites.size()) + 1L) << 1) | (unusual ? 1 : 0));
    if (known == null) {
      sites.put(site, sites.size());
      PartFields.writeSite(out, site);
    }
    out.signed(timeNs - previousEndNs);
    out.unsigned(durationNs);
    previousEndNs = timeNs + durationNs;
    if (unusual) {
      out.signed(((durationNs - selfNs) << 1) | (incomplete ? 1 : 0));
    }
  }

  public ProcessInfo process() {
    return process;
  }

  /** How many events it holds. */
  public int count() {
    return count;
  }

  /** The bytes so far that a new frame would not have to repeat. */
  int eventBytes() {
    return out.eventBytes();
  }

  int sizeBytes() {
    return out.size();
  }

  public byte[] toFrame() {
    return out.toFrame();
  }
}
