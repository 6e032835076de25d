import io.kymo.events.Batch;
import io.kymo.events.Counts;
import io.kymo.events.Durations;
import io.kymo.events.Event;
import io.kymo.events.Kind;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessStarted;
import io.kymo.events.ProcessState;
import io.kymo.events.RegionPath;
import io.kymo.events.Tick;
import io.kymo.events.Timing;
import io.kymo.events.TimingRow;
import io.kymo.events.TimingWindow;
import io.kymo.sinks.kafka.ClientProperties;
import io.kymo.sinks.kafka.Cluster;
import io.kymo.sinks.kafka.Outbox;
import io.kymo.sinks.kafka.RecordFormat;
import io.kymo.sinks.kafka.SendOptions;
import io.kymo.sinks.kafka.Topic;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/**
 * Simulates a job's collectors. ManyNodes BROKER PREFIX NODES SECONDS KERNELS sends, as fast as it
 * can, the summaries of that many seconds of 8 ranks a node, through Kymo's own sink.
 */
public class ManyNodes {
  private static final int RANKS_PER_NODE = 8;
  private static final int LAUNCHES_PER_SECOND = 200;

  public static void main(String[] arguments) {
    int ranks = RANKS_PER_NODE * Integer.parseInt(arguments[2]);
    int seconds = Integer.parseInt(arguments[3]);
    int kernels = Integer.parseInt(arguments[4]);
    long epoch = Instant.now().getEpochSecond();
    SplittableRandom random = new SplittableRandom(1);
    List<ProcessInfo> processes =
        IntStream.range(0, ranks)
            .mapToObj(
                rank ->
                    new ProcessInfo(
                        "%016x".formatted(random.nextLong()),
                        "node" + rank / RANKS_PER_NODE,
                        1000 + rank,
                        "4711.0",
                        rank,
                        ranks,
                        epoch))
            .toList();
    List<List<TimingRow>> variants =
        Stream.generate(() -> rows(kernels, random)).limit(997).toList();
    Counts counts = new Counts(2L * kernels * LAUNCHES_PER_SECOND, 0, 0, Map.of());

    Flux<Event> events =
        Flux.concat(
            Flux.fromIterable(processes)
                .map(process -> new ProcessStarted(process, 0, "simulated")),
            Flux.range(0, seconds * ranks)
                .map(
                    i -> {
                      long startNs = i / ranks * Tick.PERIOD_NS;
                      return new TimingWindow(
                          processes.get(i % ranks),
                          startNs,
                          startNs + Tick.PERIOD_NS,
                          counts,
                          variants.get(i % variants.size()),
                          List.of());
                    }),
            Flux.fromIterable(processes)
                .map(
                    process ->
                        new ProcessEnded(
                            process,
                            seconds * Tick.PERIOD_NS,
                            ProcessState.FINISHED,
                            "finalized")));
    Outbox outbox =
        Outbox.forJob(
            new Cluster(arguments[0], arguments[1], ClientProperties.NONE),
            new SendOptions(
                Set.of(Topic.SUMMARIES),
                RecordFormat.JSON,
                Path.of("spool"),
                SendOptions.DEFAULT_SPOOL_LIMIT_BYTES));
    outbox.takePaced(events.map(Batch::of)).block();
    outbox.drain(waited -> true);
    Outbox.Receipt receipt = outbox.close();
    if (receipt.unsentBytes() > 0 || !receipt.problems().isEmpty()) {
      throw new IllegalStateException(receipt.toString());
    }
    System.out.println((long) seconds * ranks * kernels * LAUNCHES_PER_SECOND);
  }

  /** Each kernel's time varies by about a tenth, which fills some 25 buckets of its histogram. */
  private static List<TimingRow> rows(int kernels, SplittableRandom random) {
    List<TimingRow> rows = new ArrayList<>();
    for (int kernel = 0; kernel < kernels; kernel++) {
      Durations.Recorder recorder = new Durations.Recorder();
      for (int i = 0; i < LAUNCHES_PER_SECOND; i++) {
        recorder.record((long) (2000 * (kernel % 40 + 1) * Math.exp(0.1 * random.nextGaussian())));
      }
      Durations durations = recorder.snapshot();
      String name = "Solver::apply<Stencil7>::kernel_" + kernel;
      rows.add(
          new TimingRow(
              new TimingRow.Key(Kind.FOR, name, Timing.HOST, RegionPath.ROOT),
              durations,
              durations.totalNs(),
              0));
    }
    return rows;
  }
}
