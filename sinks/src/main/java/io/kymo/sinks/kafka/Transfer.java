package io.kymo.sinks.kafka;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.kafka.sender.KafkaSender;
import reactor.kafka.sender.SenderOptions;
import reactor.kafka.sender.SenderRecord;
import reactor.kafka.sender.internals.ProducerFactory;

/** One producer's attempt to send a spool, from the first byte that is not acknowledged. */
final class Transfer {
  private static final int ENTRIES_IN_FLIGHT = 1024;
  private static final int BATCH_BYTES = 128 << 10;

  private final Spool spool;
  private final Dispatch dispatch;
  private final RecordMaker maker;
  private final String topic;
  private final Map<String, Object> config;
  private final AtomicInteger largestBytes = new AtomicInteger();

  /** The items that the spool still holds of those that have been sent, in order. */
  private final Queue<Pending> pending = new ConcurrentLinkedQueue<>();

  /** An item of the spool on its way. */
  static final class Pending {
    private final long end;
    private final int events;
    private @Nullable Entry entry;
    private boolean acknowledged;

    private Pending(Spool.Item item) {
      end = item.end();
      entry = item.entry();
      events = entry == null ? 0 : entry.count;
    }

    /** Null for damaged bytes. It is given up, since the producer keeps a copy. */
    @Nullable Entry takeEntry() {
      Entry taken = entry;
      entry = null;
      return taken;
    }
  }

  Transfer(Cluster cluster, Spool spool, int limitBytes, Dispatch dispatch) {
    this.spool = spool;
    this.dispatch = dispatch;
    topic = spool.folder().destination.topic();
    RecordFormat format = spool.folder().destination.format();
    String tooLarge =
        "records too large for topic %s were left out, and marked there; raise its max.message.bytes and the producer's max.request.size"
            .formatted(topic);
    maker = new RecordMaker(format, limitBytes, () -> dispatch.problem(tooLarge));
    config =
        cluster.config(
            Map.of(
                ProducerConfig.BATCH_SIZE_CONFIG,
                Math.min(limitBytes / 2, BATCH_BYTES),
                ProducerConfig.LINGER_MS_CONFIG,
                10,
                ProducerConfig.COMPRESSION_TYPE_CONFIG,
                format == RecordFormat.JSON ? "lz4" : "none"));
    // Small, since each compressed JSON record in it holds ten times its size on the heap.
    long batchBytes =
        Long.parseLong(String.valueOf(config.get(ProducerConfig.BATCH_SIZE_CONFIG)).strip());
    config.putIfAbsent(
        ProducerConfig.BUFFER_MEMORY_CONFIG, Math.max(2L * limitBytes, 16 * batchBytes));
  }

  /**
   * Returns when the spool has ended and all of it is acknowledged. Throws at the first failure.
   */
  void run() {
    ProducerFactory producers =
        new ProducerFactory() {
          @Override
          @SuppressWarnings("unchecked") // the only sender is the one below
          public <K, V> Producer<K, V> createProducer(SenderOptions<K, V> options) {
            return (Producer<K, V>) new EntryProducer(config, maker, dispatch, largestBytes);
          }
        };
    KafkaSender<byte[], byte[]> sender =
        KafkaSender.create(
            producers,
            SenderOptions.<byte[], byte[]>create(config)
                .maxInFlight(ENTRIES_IN_FLIGHT)
                .closeTimeout(Duration.ZERO));
    try {
      sender
          // Reactor runs an iterator, unlike a generator, on the sender's own thread and one item
          // at a time. So it may block, and nothing waits in a queue meanwhile.
          .send(Flux.fromIterable(Items::new))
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
    return largestBytes.get() + RecordMaker.OVERHEAD_BYTES;
  }

  private final class Items implements Iterator<SenderRecord<byte[], byte[], Pending>> {
    private long position = spool.acknowledged();
    private Spool.@Nullable Item next;

    @Override
    public boolean hasNext() {
      try {
        next = next != null ? next : spool.read(position);
        return next != null;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public SenderRecord<byte[], byte[], Pending> next() {
      Spool.Item item = Objects.requireNonNull(next);
      if (item.entry() == null) {
        dispatch.problem(
            "%d bytes of the spool %s were cut off or damaged, and their events are missing"
                .formatted(item.end() - position, spool.folder().path));
      }
      next = null;
      position = item.end();
      Pending sent = new Pending(item);
      pending.add(sent);
      return SenderRecord.create(new ProducerRecord<byte[], byte[]>(topic, new byte[0]), sent);
    }
  }

  /** Partitions answer in any order, but the spool is freed only from its start. */
  private void acknowledge(Pending item) {
    item.acknowledged = true;
    dispatch.progressed();
    for (Pending first; (first = pending.peek()) != null && first.acknowledged; ) {
      pending.remove();
      spool.acknowledge(first.end);
      dispatch.sent(topic, first.events);
    }
  }
}
