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
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** Turns a spool's entries into the records of one topic, on one thread. */
final class RecordMaker {
  /** What a record and its batch take besides the value, rounded up. */
  static final int OVERHEAD_BYTES = 256;

  /** A record's value, and for a frame the sequence number of its first event. */
  interface Values {
    /** Null after the last. */
    byte @Nullable [] next();

    /** The headers of the value that was returned last. */
    List<Header> headers();
  }

  private final RecordFormat format;
  private final int limitBytes;
  private final Runnable onTooLarge;
  private final List<Header> formatHeader;
  private final FrameReader frames = new FrameReader();
  private final JsonEncoder json = new JsonEncoder();
  private final Losses losses = new Losses();
  private boolean anyLost;

  /** An event whose record would exceed the limit is replaced by one that says so. */
  RecordMaker(RecordFormat format, int limitBytes, Runnable onTooLarge) {
    this.format = format;
    this.limitBytes = limitBytes - OVERHEAD_BYTES;
    this.onTooLarge = onTooLarge;
    formatHeader = List.of(new RecordHeader(RecordFormat.HEADER, format.label.getBytes(UTF_8)));
  }

  Values valuesOf(Entry entry) {
    return format == RecordFormat.JSON ? new JsonValues(entry) : new PackedValues(entry);
  }

  private Event settled(Event event) {
    return anyLost && event instanceof Tick tick ? losses.settle(tick) : event;
  }

  private Event standInFor(Event event) {
    onTooLarge.run();
    if (event instanceof Tick tick && !tick.open().isEmpty()) {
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
      return new Notice(
          event.process(),
          event.timeNs(),
          "A record was too large for Kafka, so its figures are missing.");
    }
    anyLost = true;
    losses.add(event.process(), Losses.callbacksOf(event));
    return new Gap(event.process(), event.timeNs(), Losses.callbacksOf(event));
  }

  private final class JsonValues implements Values {
    private final Iterator<Batch> batches;
    private long sequence;
    private Batch batch;
    private int kernel;
    private int other;

    JsonValues(Entry entry) {
      batches = frames.read(entry.frame).iterator();
      batch = batches.next();
      sequence = entry.firstSequence;
    }

    @Override
    public byte @Nullable [] next() {
      if (kernel + other == batch.size()) {
        if (!batches.hasNext()) {
          return null;
        }
        batch = batches.next();
        kernel = 0;
        other = 0;
      }
      Event event =
          kernel < batch.kernelsBefore(other)
              ? batch.kernel(kernel++)
              : settled(batch.nonKernels().get(other++));
      byte[] value = json.encode(event, sequence);
      value = value.length <= limitBytes ? value : json.encode(standInFor(event), sequence);
      sequence++;
      return value;
    }

    @Override
    public List<Header> headers() {
      return formatHeader;
    }
  }

  private final class PackedValues implements Values {
    private final Queue<Entry> pieces = new ArrayDeque<>();
    private long sequence;

    PackedValues(Entry entry) {
      if (entry.frame.length <= limitBytes && !anyLost) {
        pieces.add(entry);
      } else {
        List<Event> events = new ArrayList<>();
        frames.read(entry.frame).forEach(batch -> batch.forEach(events::add));
        cut(entry.key, entry.firstSequence, events);
      }
    }

    /** Halves the events until each part fits. */
    private void cut(byte[] key, long firstSequence, List<Event> events) {
      if (pack(events).length <= limitBytes) {
        byte[] frame = pack(events.stream().map(RecordMaker.this::settled).toList());
        pieces.add(new Entry(key, firstSequence, events.size(), frame));
      } else if (events.size() == 1) {
        pieces.add(new Entry(key, firstSequence, 1, pack(List.of(standInFor(events.get(0))))));
      } else {
        int half = events.size() / 2;
        cut(key, firstSequence, events.subList(0, half));
        cut(key, firstSequence + half, events.subList(half, events.size()));
      }
    }

    private static byte[] pack(List<Event> events) {
      FrameBuilder frame = new FrameBuilder(events.get(0).process());
      events.forEach(frame::add);
      return frame.toFrame();
    }

    @Override
    public byte @Nullable [] next() {
      Entry piece = pieces.poll();
      if (piece == null) {
        return null;
      }
      sequence = piece.firstSequence;
      return piece.frame;
    }

    @Override
    public List<Header> headers() {
      byte[] number = Long.toString(sequence).getBytes(UTF_8);
      return List.of(formatHeader.get(0), new RecordHeader(RecordFormat.SEQUENCE_HEADER, number));
    }
  }
}
