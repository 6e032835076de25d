package io.kymo.sinks.kafka;

import io.kymo.events.Batch;
import io.kymo.events.plugin.Delivery;
import io.kymo.sinks.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Sends the stream to Kafka through a spool, so that the broker never holds the stream back.
 * Delivery is at least once. At the end it waits for the broker for up to 30 s, and fails with a
 * {@link KafkaFailure} if anything was shed or is left in the spool.
 */
public final class KafkaSink implements Sink {
  public static final String NAME = "Kafka's spool";

  private final Cluster cluster;
  private final SendOptions options;

  public KafkaSink(Cluster cluster, SendOptions options) {
    this.cluster = cluster;
    this.options = options;
  }

  @Override
  public Delivery delivery() {
    return Delivery.DIRECT;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Mono<Void> consume(Flux<Batch> batches) {
    return Mono.usingWhen(
            Mono.fromSupplier(() -> Outbox.forJob(cluster, options)),
            outbox -> outbox.takeCopy(batches).then(offThread(() -> finish(outbox))),
            outbox -> Mono.empty(),
            (outbox, error) -> offThread(outbox::close),
            outbox -> offThread(outbox::close))
        .flatMap(
            problems ->
                problems.isEmpty()
                    ? Mono.empty()
                    : Mono.error(new KafkaFailure(String.join("; ", problems))));
  }

  /** The other sinks are told of the end on this thread, and must not wait for the broker. */
  private static <T> Mono<T> offThread(Supplier<T> work) {
    return Mono.fromSupplier(work).subscribeOn(Schedulers.boundedElastic());
  }

  private List<String> finish(Outbox outbox) {
    outbox.drain(waited -> waited.compareTo(Outbox.DRAIN_LIMIT) < 0);
    Outbox.Receipt receipt = outbox.close();
    List<String> problems = new ArrayList<>(receipt.problems());
    if (receipt.unsentBytes() > 0) {
      problems.add(receipt.unsentBytes() + " bytes are left in " + options.spoolFolder());
    }
    return problems;
  }
}
