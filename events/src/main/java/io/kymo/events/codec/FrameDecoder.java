package io.kymo.events.codec;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Unpacks one frame's payload, a batch at a time. */
final class FrameDecoder {
  private static final int BATCH_EVENTS = 16_384;

  private final PackedFieldReader in;
  private final ProcessInfo process;
  private final List<Site> sites = new ArrayList<>();
  private final Map<Site, Site> knownSites;
  private final Batch.Builder batch;
  private long previousEndNs;

  /**
   * Takes sites from {@code knownSites} where it can: equal ones compare slower than the same one.
   */
  FrameDecoder(byte[] payload, int version, Map<Site, Site> knownSites) {
    this.knownSites = knownSites;
    in = new PackedFieldReader(payload, version);
    process = PartFields.readProcess(in);
    batch = new Batch.Builder(process);
  }

  boolean hasMore() {
    return in.hasMore();
  }

  Batch next() {
    while (in.hasMore() && batch.size() < BATCH_EVENTS) {
      long tag = in.unsigned();
      if (tag == PackedFormat.OTHER_EVENT_TAG) {
        batch.add(readOther());
      } else {
        readSpan(tag);
      }
    }
    return batch.build();
  }

  private Event readOther() {
    EventType<?> type = EventType.named(in.text("type"));
    previousEndNs += in.signed();
    return type.reader().read(in, process, previousEndNs);
  }

  private void readSpan(long tag) {
    int number = PackedFieldReader.atMost(sites.size(), (tag >>> 1) - 1);
    if (number == sites.size()) {
      sites.add(knownSites.computeIfAbsent(PartFields.readSite(in, process), site -> site));
    }
    long timeNs = previousEndNs + in.signed();
    long durationNs = in.unsigned();
    long unusual = (tag & 1) == 0 ? 0 : in.signed();
    long selfNs = durationNs - (unusual >> 1);
    if (durationNs < 0 || selfNs < 0) {
      throw new FormatException("a frame holds a negative duration");
    }
    previousEndNs = timeNs + durationNs;
    Site site = sites.get(number);
    if (unusual == 0 && site.kind().isKernel()) {
      batch.addKernel(site, timeNs, durationNs);
    } else {
      batch.add(EventType.completeSpan(in, site, timeNs, durationNs, selfNs, (unusual & 1) != 0));
    }
  }
}
