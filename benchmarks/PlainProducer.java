import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The baseline: a tuned KafkaProducer, with Jackson. PlainProducer BROKER TOPIC COUNT whole|short
 * prints how many records were acknowledged each second, and their size.
 */
public class PlainProducer {
  public record Device(String backend, int index, int instance) {}

  /** What Kymo sends for a kernel. */
  public record Whole(
      String type,
      String id,
      String host,
      long pid,
      String job,
      long epoch_s,
      long time_ns,
      int thread,
      String kind,
      String name,
      List<String> regions,
      Device device,
      String timing,
      long duration_ns,
      long self_ns,
      long seq) {}

  /** About the least that would do. */
  public record Brief(
      String name,
      String kind,
      String host,
      int rank,
      String job,
      long time_ns,
      long duration_ns) {}

  public static void main(String[] arguments) throws Exception {
    String topic = arguments[1];
    int count = Integer.parseInt(arguments[2]);
    boolean whole = arguments[3].equals("whole");
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            arguments[0],
            "batch.size",
            256 << 10,
            "linger.ms",
            20,
            "compression.type",
            "lz4");
    String[] names =
        IntStream.range(0, 64)
            .mapToObj(i -> "kkkkkkkkkkkkk" + (1_000_000 + i))
            .toArray(String[]::new);
    String id = "aa4524b4c6b4d355";
    String job = "1798942659-16762";
    byte[] key = id.getBytes(UTF_8);
    List<String> regions = List.of("step");
    Device device = new Device("serial", 0, 1);
    ObjectWriter json = new ObjectMapper().writerFor(whole ? Whole.class : Brief.class);
    SplittableRandom random = new SplittableRandom(1);
    AtomicLong acknowledged = new AtomicLong();
    long bytes = 0;
    long timeNs = 1_000_000_000;

    try (var producer =
        new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
      producer
          .send(new ProducerRecord<>(topic, key, key))
          .get(); // connects before the clock starts
      long startNs = System.nanoTime();
      for (int i = 0; i < count; i++) {
        long ns = 10L + random.nextInt(8);
        timeNs += ns + 20;
        String name = names[i % names.length];
        byte[] value =
            json.writeValueAsBytes(
                whole
                    ? new Whole(
                        "kernel",
                        id,
                        "vm",
                        16784,
                        job,
                        1798942658,
                        timeNs,
                        0,
                        "for",
                        name,
                        regions,
                        device,
                        "host",
                        ns,
                        ns,
                        i)
                    : new Brief(name, "for", "vm", 0, job, timeNs, ns));
        bytes += value.length;
        var unused =
            producer.send(
                new ProducerRecord<>(topic, key, value),
                (where, error) -> acknowledged.addAndGet(error == null ? 1 : 0));
      }
      producer.flush();
      if (acknowledged.get() != count) {
        throw new IllegalStateException("records were lost");
      }
      System.out.printf("%.0f %d%n", count * 1e9 / (System.nanoTime() - startNs), bytes / count);
    }
  }
}
