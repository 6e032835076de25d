package io.kymo.events.codec;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Site;
import java.util.ArrayList;
import java.util.List;

/** Unpacks one frame's payload, a batch at a time. */
final class FrameDecoder {
  private static final int BATCH_EVENTS = 2048;

  private final PackedFieldReader in;
  private final ProcessInfo process;
  private final List<Site> sites = new ArrayList<>();
  private long previousEndNs;

  FrameDecoder(byte[] payload) {
    in = new PackedFieldReader(payload);
    process = PartFields.readProcess(in);
  }

  boolean hasMore() {
    return in.hasMore();
  }

  Batch next() {
    List<Event> events = new ArrayList<>(BATCH_EVENTS);
    while (in.hasMore() && events.size() < BATCH_EVENTS) {
      long tag = in.unsigned();
      events.add(tag == PackedFormat.OTHER_EVENT_TAG ? readOther() : readSpan(tag));
    }
    return new Batch(process, events);
  }

  private Event readOther() {
    EventType<?> type = EventType.named(in.text("type"));
    previousEndNs += in.signed();
    return type.reader().read(in, process, previousEndNs);
  }

  private Event readSpan(long tag) {
    int number = PackedFieldReader.atMost(sites.size(), (tag >>> 1) - 1);
    if (number == sites.size()) {
      sites.add(PartFields.readSite(in, process));
    }
    long timeNs = previousEndNs + in.signed();
    long durationNs = in.unsigned();
    long unusual = (tag & 1) == 0 ? 0 : in.signed();
    long selfNs = durationNs - (unusual >> 1);
    if (durationNs < 0 || selfNs < 0) {
      throw new FormatException("a frame holds a negative duration");
    }
    previousEndNs = timeNs + durationNs;
    return EventType.completeSpan(
        in, sites.get(number), timeNs, durationNs, selfNs, (unusual & 1) != 0);
  }
}
