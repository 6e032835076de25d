package io.kymo.events.codec;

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
  private static final int FULL_EVENT_BYTES = 256 << 10;
  private static final int FULL_BYTES = 8 << 20;

  private final PackedFieldWriter out = new PackedFieldWriter();
  private final Map<Site, Integer> sites = new HashMap<>();
  private long previousEndNs;

  public FrameBuilder(ProcessInfo process) {
    PartFields.writeProcess(out, process);
  }

  public void add(Event event) {
    if (event instanceof Kernel kernel) {
      addSpan(kernel); // apart from the others, so that the compiler sees one type here
    } else if (event instanceof Span span) {
      addSpan(span);
    } else {
      EventType<?> type = EventType.of(event);
      out.unsigned(PackedFormat.OTHER_EVENT_TAG);
      out.text("type", type.name());
      out.signed(event.timeNs() - previousEndNs);
      previousEndNs = event.timeNs();
      type.write(out, event);
    }
  }

  private void addSpan(Span span) {
    Integer known = sites.get(span.site());
    long nestedNs = span.durationNs() - span.selfNs();
    boolean unusual = nestedNs != 0 || span.incomplete();
    out.unsigned((((known != null ? known : sites.size()) + 1L) << 1) | (unusual ? 1 : 0));
    if (known == null) {
      sites.put(span.site(), sites.size());
      PartFields.writeSite(out, span.site());
    }
    out.signed(span.timeNs() - previousEndNs);
    out.unsigned(span.durationNs());
    previousEndNs = span.timeNs() + span.durationNs();
    if (unusual) {
      out.signed((nestedNs << 1) | (span.incomplete() ? 1 : 0));
    }
    if (span instanceof DeepCopy copy) {
      PartFields.writeTransfer(out, copy.transfer());
    }
  }

  /** Whether it is large enough that repeating its names in a new frame costs little. */
  public boolean isFull() {
    return out.eventBytes() >= FULL_EVENT_BYTES || out.size() >= FULL_BYTES;
  }

  public byte[] toFrame() {
    return out.toFrame();
  }
}
