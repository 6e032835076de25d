package io.kymo.sinks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Metadata;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessStarted;
import io.kymo.events.codec.FrameBuilder;
import io.kymo.events.codec.FramePacker;
import io.kymo.events.codec.FrameReader;
import io.kymo.events.codec.Sequences;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One job's way into one topic's spool: selects, numbers and packs its events, on one thread. */
final class Lane {
  /** With the events that may follow the check, under a broker's default limit of 1 MiB. */
  private static final int FULL_FRAME_BYTES = 800 << 10;

  final Topic topic;
  final Spool spool;
  private final FramePacker packer = new FramePacker(FULL_FRAME_BYTES, this::enqueue);
  private final Map<String, Long> nextSequences = new HashMap<>();
  private Condenser condenser = new Condenser();
  private long shedEarlier;

  /** A process's last windows follow its end, which is held back so that it is its last record. */
  private @Nullable ProcessEnded heldEnd;

  Lane(Topic topic, Spool spool) {
    this.topic = topic;
    this.spool = spool;
  }

  /** 1, or more if the batch starts a process that earlier collectors have served. */
  static int collectorOf(Batch batch) {
    List<Event> events = batch.nonKernels();
    for (int i = 1; i < events.size() && events.get(0) instanceof ProcessStarted; i++) {
      if (events.get(i) instanceof Metadata fact
          && fact.key().equals(Metadata.COLLECTOR_KEY)
          && fact.value().matches("[1-4]?[0-9]")) {
        return Math.max(1, Integer.parseInt(fact.value()));
      }
    }
    return 1;
  }

  /** Takes a batch. {@code series} is where to count from, or 0 in a live run. */
  void add(Batch batch, long series) {
    if (!nextSequences.containsKey(batch.process().id())) {
      nextSequences.put(
          batch.process().id(),
          series != 0 ? series : (collectorOf(batch) - 1) * Sequences.PER_COLLECTOR);
    }
    Batch selected = topic.select(batch);
    if (heldEnd != null && !heldEnd.process().equals(batch.process())) {
      releaseEnd();
    }
    List<Event> events = selected.nonKernels();
    if (topic == Topic.SUMMARIES
        && !events.isEmpty()
        && events.get(events.size() - 1) instanceof ProcessEnded end) {
      heldEnd = end;
      selected = Batch.of(batch.process(), events.subList(0, events.size() - 1));
    }
    admit(selected);
  }

  /** For when the process's last windows must have passed. */
  void releaseEndOf(ProcessInfo process) {
    if (heldEnd != null && heldEnd.process().equals(process)) {
      releaseEnd();
    }
  }

  private void releaseEnd() {
    if (heldEnd != null) {
      admit(Batch.of(heldEnd));
      heldEnd = null;
    }
  }

  private void admit(Batch batch) {
    if (batch.size() == 0) {
      return;
    } else if (spool.isFull()) {
      packer.flush();
      condenser.hold(batch);
      return;
    }
    condenser.release(this::pack);
    pack(condenser.settle(batch));
    // Behind a backlog a frame can wait to fill, and so repeat fewer names.
    if (topic == Topic.SUMMARIES || spool.isCaughtUp()) {
      packer.flush();
    }
  }

  private void pack(Batch batch) {
    packer.add(topic == Topic.SUMMARIES ? WindowCutter.cut(batch) : batch);
  }

  private void enqueue(FrameBuilder frame) {
    String id = frame.process().id();
    long next = nextSequences.merge(id, (long) frame.count(), Long::sum);
    spool.add(new Entry(id.getBytes(UTF_8), next - frame.count(), frame.count(), frame.toFrame()));
  }

  /** Puts what it still holds into the spool. */
  void flush() {
    releaseEnd();
    condenser.release(this::pack);
    packer.flush();
  }

  /**
   * Leaves the spool, after condensing the part that has no room on the disk.
   *
   * @return how many bytes could not be written, and are lost
   */
  long close() {
    flush();
    List<Entry> homeless = spool.stop();
    shedEarlier = condenser.shedEvents();
    condenser = new Condenser();
    FrameReader reader = new FrameReader();
    for (Entry entry : homeless) {
      nextSequences.merge(new String(entry.key, UTF_8), entry.firstSequence, Math::min);
      reader.read(entry.frame).forEach(condenser::hold);
    }
    flush();
    return spool.close();
  }

  long shedEvents() {
    return shedEarlier + condenser.shedEvents();
  }
}
