import io.kymo.emitter.Emitter;
import io.kymo.emitter.Overflow;
import io.kymo.events.Kind;
import io.kymo.events.summary.Summary;
import io.kymo.processors.Pipeline;
import io.kymo.processors.memory.MemoryTracker;
import io.kymo.processors.timing.KernelTimer;
import io.kymo.sinks.Sink;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** The cost of an empty kernel through the Java callbacks, with the timer and memory on. */
public class JavaLaunches {
  public static void main(String[] arguments) {
    int count = Integer.parseInt(arguments[0]);
    String[] names = IntStream.range(0, 64).mapToObj(i -> "kernel " + i).toArray(String[]::new);
    Emitter emitter = Emitter.start("benchmark", Overflow.BLOCK);
    Pipeline pipeline = Pipeline.of(new KernelTimer(), new MemoryTracker());
    CompletableFuture<Summary> summary =
        Sink.summarize(pipeline.process(emitter.batches())).toFuture();

    long startNs = System.nanoTime();
    for (int i = 0; i < count; i++) {
      emitter.end(emitter.beginKernel(Kind.FOR, names[i % names.length], Emitter.HOST));
    }
    long elapsedNs = System.nanoTime() - startNs;
    emitter.close();
    if (summary.join().rows().stream().mapToLong(row -> row.durations().count()).sum() != count) {
      throw new IllegalStateException("kernels were lost");
    }
    System.out.printf("Java callbacks, %,d kernels: %d ns each%n", count, elapsedNs / count);
  }
}
