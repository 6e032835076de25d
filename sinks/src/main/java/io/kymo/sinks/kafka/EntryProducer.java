package io.kymo.sinks.kafka;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import reactor.kafka.sender.SenderRecord;

/**
 * A producer that is handed a whole entry as one record, and sends the records that it makes.
 *
 * <p>So Reactor Kafka moves entries, as the pipeline moves batches. Moving each event through it
 * would cost a third of the rate, and keep every record in memory until it is acknowledged.
 */
final class EntryProducer extends KafkaProducer<byte[], byte[]> {
  private final RecordMaker maker;
  private final Dispatch dispatch;
  private final AtomicInteger largestBytes;

  /** Keeps the size of its largest value in {@code largestBytes}. */
  EntryProducer(
      Map<String, Object> config,
      RecordMaker maker,
      Dispatch dispatch,
      AtomicInteger largestBytes) {
    super(config, new ByteArraySerializer(), new ByteArraySerializer());
    this.maker = maker;
    this.dispatch = dispatch;
    this.largestBytes = largestBytes;
  }

  /**
   * Takes a {@link SenderRecord} whose correlation is the entry. The callback comes when all its
   * records are acknowledged, or at a failure; the future is of no use.
   */
  @Override
  public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> carrier, Callback whenDone) {
    Entry entry =
        ((Transfer.Pending) ((SenderRecord<?, ?, ?>) carrier).correlationMetadata()).takeEntry();
    Tally tally = new Tally(whenDone);
    if (entry != null) {
      maker.make(
          entry,
          (value, headers) -> {
            if (value.length > largestBytes.get()) {
              largestBytes.set(value.length);
            }
            tally.sent++;
            Future<?> unused =
                super.send(
                    new ProducerRecord<>(carrier.topic(), null, null, entry.key, value, headers),
                    tally);
          });
    }
    tally.count(Tally.UNKNOWN_TOTAL - tally.sent, null);
    return new CompletableFuture<>();
  }

  /** Counts up to a total that is known only once the last record is sent. */
  private final class Tally implements Callback {
    static final int UNKNOWN_TOTAL = Integer.MAX_VALUE;

    private final Callback whenDone;
    private final AtomicInteger counted = new AtomicInteger();
    int sent;

    Tally(Callback whenDone) {
      this.whenDone = whenDone;
    }

    @Override
    public void onCompletion(@Nullable RecordMetadata where, @Nullable Exception failure) {
      if (failure != null) {
        whenDone.onCompletion(where, failure);
      } else if (count(1, where) % 256 == 0) {
        dispatch.progressed();
      }
    }

    int count(int more, @Nullable RecordMetadata where) {
      int total = counted.addAndGet(more);
      if (total == UNKNOWN_TOTAL) {
        whenDone.onCompletion(where, null);
      }
      return total;
    }
  }
}
