import io.kymo.events.Durations;
import io.kymo.events.Event;
import io.kymo.events.Kernel;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessStarted;
import io.kymo.events.codec.FrameReader;
import io.kymo.events.codec.NumberedEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * A plain consumer that times how long kernels take to reach it. EventDelays BROKER TOPIC prints
 * "ready". The first process only warms it up. Once the second has ended, it prints the delay of
 * its kernels in milliseconds: p50, p99, the largest, and p99 after the process's first 2 s.
 */
public class EventDelays {
  private static final long START_UP_NS = 2_000_000_000L;

  /** Parsing every JSON record would make this consumer the slowest part. */
  private static final int JSON_SAMPLING = 97;

  private final Durations.Recorder all = new Durations.Recorder();
  private final Durations.Recorder steady = new Durations.Recorder();
  private long startNs;
  private boolean ended;

  public static void main(String[] arguments) {
    Map<String, Object> config =
        Map.of("bootstrap.servers", arguments[0], "max.poll.records", 10_000);
    try (var consumer =
        new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(
          consumer.partitionsFor(arguments[1]).stream()
              .map(p -> new TopicPartition(p.topic(), p.partition()))
              .toList());
      consumer.assignment().forEach(consumer::position);
      System.out.println("ready");
      new EventDelays().readProcess(consumer);
      EventDelays delays = new EventDelays();
      delays.readProcess(consumer);
      Durations whole = delays.all.snapshot();
      System.out.printf(
          "%.0f %.0f %.0f %.0f%n",
          whole.percentileNs(50) / 1e6,
          whole.percentileNs(99) / 1e6,
          whole.maxNs() / 1e6,
          delays.steady.snapshot().percentileNs(99) / 1e6);
    }
  }

  private void readProcess(KafkaConsumer<byte[], byte[]> consumer) {
    FrameReader frames = new FrameReader();
    for (long count = 0; !ended; ) {
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
        byte[] value = record.value();
        Instant now = Instant.now();
        if (value[0] != '{') {
          frames.read(value).forEach(batch -> batch.forEach(event -> add(event, now)));
        } else if (count++ % JSON_SAMPLING == 0 || value["{'type':'".length()] == 'p') {
          add(NumberedEvent.parse(value).event(), now);
        }
      }
    }
  }

  private void add(Event event, Instant now) {
    ended |= event instanceof ProcessEnded;
    startNs = event instanceof ProcessStarted ? event.timeNs() : startNs;
    if (event instanceof Kernel kernel) {
      long endNs = kernel.timeNs() + kernel.durationNs();
      long nowNs =
          (now.getEpochSecond() - event.process().epochSeconds()) * 1_000_000_000 + now.getNano();
      all.record(Math.max(0, nowNs - endNs));
      if (endNs - startNs > START_UP_NS) {
        steady.record(Math.max(0, nowNs - endNs));
      }
    }
  }
}
