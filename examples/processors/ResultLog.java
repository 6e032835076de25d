import io.kymo.events.Batch;
import io.kymo.events.Result;
import io.kymo.events.plugin.Settings;
import io.kymo.sinks.Sink;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Writes a line for each result of any processor to the file that the setting "file" names. */
public class ResultLog implements Sink {
  private String file = "results.txt";

  @Override
  public void configure(Settings settings) {
    file = settings.text("file", file);
  }

  @Override
  public Mono<Void> consume(Flux<Batch> batches) {
    return Mono.using(
        () -> new PrintWriter(file, StandardCharsets.UTF_8),
        out ->
            batches
                .flatMapIterable(batch -> batch.ofType(Result.class))
                .doOnNext(result -> out.println(result.processor() + " " + result.fields()))
                .then());
  }
}
