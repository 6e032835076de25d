package io.kymo.sinks.kafka;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.kafka.sender.KafkaSender;
import reactor.kafka.sender.SenderOptions;
import reactor.kafka.sender.SenderRecord;

/** One producer's attempt to send a spool, from the first byte that is not acknowledged. */
final class Transfer {
  /** Reactor Kafka's default of 256 would make every few records wait for a round trip. */
  private static final int JSON_IN_FLIGHT = Integer.getInteger("kymo.inflight", 16_384);

  private static final int FRAMES_IN_FLIGHT = 256;

  private final Spool spool;
  private final Dispatch dispatch;
  private final RecordMaker maker;
  private final String topic;
  private final SenderOptions<byte[], byte[]> options;

  /** The spool's items whose records are not all acknowledged, in order. */
  private final Queue<Pending> pending = new ConcurrentLinkedQueue<>();

  // Of the thread that sends.
  private long position;
  private RecordMaker.@Nullable Values values;
  private byte @Nullable [] upcoming;
  private List<Header> upcomingHeaders = List.of();
  private @Nullable Pending current;
  private byte[] key = new byte[0];
  private int made;
  private volatile int largestBytes;

  private static final class Pending {
    final long end;
    final int events;

    /** Set before the last record is sent. */
    volatile int records = Integer.MAX_VALUE;

    int acknowledged;

    Pending(long end, int events) {
      this.end = end;
      this.events = events;
    }
  }

  Transfer(Cluster cluster, Spool spool, int limitBytes, Dispatch dispatch) {
    this.spool = spool;
    this.dispatch = dispatch;
    topic = spool.folder().destination.topic();
    RecordFormat format = spool.folder().destination.format();
    maker =
        new RecordMaker(
            format,
            limitBytes,
            () ->
                dispatch.problem(
                    "records too large for topic "
                        + topic
                        + " were left out, and counted there; raise its max.message.bytes and the producer's max.request.size"));
    position = spool.acknowledged();
    boolean json = format == RecordFormat.JSON;
    Map<String, Object> config =
        cluster.config(
            Map.of(
                ProducerConfig.BATCH_SIZE_CONFIG,
                Math.min(limitBytes / 2, Integer.getInteger("kymo.batch", 256 << 10)),
                ProducerConfig.LINGER_MS_CONFIG,
                10,
                ProducerConfig.COMPRESSION_TYPE_CONFIG,
                json ? "lz4" : "none",
                ProducerConfig.BUFFER_MEMORY_CONFIG,
                Math.max(16L << 20, 2L * limitBytes)));
    config.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    config.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    options =
        SenderOptions.<byte[], byte[]>create(config)
            .maxInFlight(json ? JSON_IN_FLIGHT : FRAMES_IN_FLIGHT)
            .closeTimeout(Duration.ZERO);
  }

  /**
   * Returns when the spool has ended and all of it is acknowledged. Throws at the first failure.
   */
  void run() {
    KafkaSender<byte[], byte[]> sender = KafkaSender.create(options);
    try {
      // Reactor fuses this source with the sender's own thread, so it may block there, and no
      // record changes threads on its way to the producer.
      Flux<SenderRecord<byte[], byte[], Pending>> records =
          Flux.generate(
              sink -> {
                try {
                  SenderRecord<byte[], byte[], Pending> record = nextRecord();
                  if (record == null) {
                    sink.complete();
                  } else {
                    sink.next(record);
                  }
                } catch (IOException e) {
                  sink.error(e);
                }
              });
      sender
          .send(records)
          .doOnNext(result -> acknowledge(result.correlationMetadata()))
          // At once, on the producer's thread: later records must not overtake the failed one.
          .doOnError(e -> sender.close())
          .then()
          .block();
    } finally {
      boolean interrupted = Thread.interrupted();
      sender.close();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** The size of the largest record so far, as the broker counts it. */
  int largestBytes() {
    return largestBytes + RecordMaker.OVERHEAD_BYTES;
  }

  private @Nullable SenderRecord<byte[], byte[], Pending> nextRecord() throws IOException {
    while (upcoming == null || values == null || current == null) {
      if (!startItem()) {
        return null;
      }
    }
    if (upcoming.length > largestBytes) {
      largestBytes = upcoming.length;
    }
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(topic, null, null, key, upcoming, upcomingHeaders);
    made++;
    if (!lookAhead(values)) {
      current.records = made;
    }
    return SenderRecord.create(record, current);
  }

  private boolean lookAhead(RecordMaker.Values from) {
    upcoming = from.next();
    upcomingHeaders = from.headers();
    return upcoming != null;
  }

  private boolean startItem() throws IOException {
    Spool.Item item = spool.read(position);
    if (item == null) {
      return false;
    }
    Entry entry = item.entry();
    current = new Pending(item.end(), entry == null ? 0 : entry.count);
    pending.add(current);
    if (entry == null) {
      dispatch.problem(
          "%d bytes of the spool %s were cut off or damaged, and their events are missing"
              .formatted(item.end() - position, spool.folder().path));
      current.records = 0;
      advance();
    } else {
      key = entry.key;
      made = 0;
      values = maker.valuesOf(entry);
      lookAhead(values);
    }
    position = item.end();
    return true;
  }

  private void acknowledge(Pending item) {
    if (++item.acknowledged == item.records) {
      item.records = 0;
      advance();
    } else if (item.acknowledged % 256 == 0) {
      dispatch.progressed();
    }
  }

  /** Partitions answer in any order, but the spool is freed only from its start. */
  private synchronized void advance() {
    dispatch.progressed();
    for (Pending first; (first = pending.peek()) != null && first.records == 0; ) {
      pending.remove();
      spool.acknowledge(first.end);
      dispatch.sent(topic, first.events);
    }
  }
}
