import io.kymo.events.Batch;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Result;
import io.kymo.events.plugin.Settings;
import io.kymo.processors.Processor;
import java.time.Duration;
import reactor.core.publisher.Flux;

/** Lists the kernels that take longer than the setting "over". */
public class SlowKernels implements Processor {
  record Slow(ProcessInfo process, long timeNs, long durationNs, String name) implements Result {}

  private long overNs = Duration.ofMillis(1).toNanos();

  @Override
  public void configure(Settings settings) {
    overNs = settings.duration("over", Duration.ofNanos(overNs)).toNanos();
  }

  @Override
  public Flux<Result> process(Flux<Batch> batches) {
    return batches
        .flatMapIterable(batch -> batch.kernels(kernel -> kernel.durationNs() > overNs))
        .map(slow -> new Slow(slow.process(), slow.timeNs(), slow.durationNs(), slow.name()));
  }
}
