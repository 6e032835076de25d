package io.kymo.sinks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Gap;
import io.kymo.events.Notice;
import io.kymo.events.Result;
import io.kymo.events.Tick;
import io.kymo.events.Window;
import io.kymo.events.codec.FrameBuilder;
import io.kymo.events.codec.FrameReader;
import io.kymo.events.codec.JsonEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** Turns a spool's entries into the records of one topic, on one thread. */
final class RecordMaker {
  /** What a record and its batch take besides the value, rounded up. */
  static final int OVERHEAD_BYTES = 256;

  static final String TOO_LARGE =
      "A record was too large for Kafka, so its figures are missing. For a window, --kafka-only events has them.";

  private final RecordFormat format;
  private final int limitBytes;
  private final Runnable onTooLarge;
  private final Headers formatHeader;
  private final FrameReader frames = new FrameReader();
  private final JsonEncoder json = new JsonEncoder();
  private final Losses losses = new Losses();
  private boolean anyLost;
  private long sequence;

  /** An event whose record would exceed the limit is replaced by one that says so. */
  RecordMaker(RecordFormat format, int limitBytes, Runnable onTooLarge) {
    this.format = format;
    this.limitBytes = limitBytes - OVERHEAD_BYTES;
    this.onTooLarge = onTooLarge;
    formatHeader = new RecordHeaders().add(RecordFormat.HEADER, format.label.getBytes(UTF_8));
  }

  /** Gives the value and headers of each of the entry's records, in order. */
  void make(Entry entry, BiConsumer<byte[], Headers> records) {
    sequence = entry.firstSequence;
    if (format == RecordFormat.JSON) {
      for (Batch batch : frames.read(entry.frame)) {
        batch.forEach(event -> records.accept(toJson(event), formatHeader));
      }
    } else if (entry.frame.length <= limitBytes && !anyLost) {
      emit(entry.frame, entry.count, records);
    } else {
      List<Event> events = new ArrayList<>();
      frames.read(entry.frame).forEach(batch -> batch.forEach(events::add));
      cut(events, records);
    }
  }

  private byte[] toJson(Event original) {
    Event event = settled(original);
    byte[] value = json.encode(event, sequence);
    value = value.length <= limitBytes ? value : json.encode(standInFor(event), sequence);
    sequence++;
    return value;
  }

  /** Halves the events until each part fits. */
  private void cut(List<Event> events, BiConsumer<byte[], Headers> records) {
    if (pack(events).length <= limitBytes) {
      emit(pack(events.stream().map(this::settled).toList()), events.size(), records);
    } else if (events.size() == 1) {
      emit(pack(List.of(standInFor(settled(events.get(0))))), 1, records);
    } else {
      cut(events.subList(0, events.size() / 2), records);
      cut(events.subList(events.size() / 2, events.size()), records);
    }
  }

  private static byte[] pack(List<Event> events) {
    FrameBuilder frame = new FrameBuilder(events.get(0).process());
    events.forEach(frame::add);
    return frame.toFrame();
  }

  private void emit(byte[] frame, int count, BiConsumer<byte[], Headers> records) {
    byte[] first = Long.toString(sequence).getBytes(UTF_8);
    sequence += count;
    records.accept(frame, new RecordHeaders(formatHeader).add(RecordFormat.SEQUENCE_HEADER, first));
  }

  private Event settled(Event event) {
    return anyLost && event instanceof Tick tick ? losses.settle(tick) : event;
  }

  private Event standInFor(Event event) {
    onTooLarge.run();
    if (event instanceof Tick tick) {
      return new Tick(
          tick.process(),
          tick.timeNs(),
          tick.received(),
          tick.blockedNs(),
          tick.blockedOn(),
          List.of());
    } else if (event instanceof Window
        || event instanceof Result
        || Topic.describesProcess(event)) {
      return new Notice(event.process(), event.timeNs(), TOO_LARGE);
    }
    anyLost = true;
    losses.add(event.process(), Losses.callbacksOf(event));
    return new Gap(event.process(), event.timeNs(), Losses.callbacksOf(event));
  }
}
