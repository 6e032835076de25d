package io.kymo.processors;

import static org.assertj.core.api.Assertions.assertThat;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Result;
import io.kymo.events.TimingWindow;
import io.kymo.events.summary.Summarizer;
import io.kymo.events.summary.Summary;
import io.kymo.processors.memory.MemoryTracker;
import io.kymo.processors.timing.KernelTimer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

class PipelineTest {
  private final Callbacks script = new Callbacks().kernel("a", 5).kernel("b", 7).kernel("a", 9);

  private record Custom(String name, Function<Flux<Batch>, Flux<? extends Event>> body)
      implements Processor {
    @Override
    public Flux<? extends Event> process(Flux<Batch> batches) {
      return body.apply(batches);
    }
  }

  private static Summary summarize(Flux<Batch> batches) {
    return batches.collect(Summarizer::new, Summarizer::add).block().snapshot();
  }

  @Test
  void aProcessorBuildsOnTheResultsBeforeIt() {
    Processor counter =
        new Custom(
            "counter",
            batches ->
                batches
                    .flatMapIterable(Batch::events)
                    .ofType(TimingWindow.class)
                    .map(
                        w ->
                            new Result.Plain(
                                w.process(),
                                w.endNs(),
                                "counter",
                                Map.of("rows", w.rows().size()))));

    assertThat(script.through(Result.class, new KernelTimer(), counter))
        .singleElement()
        .extracting(Result::fields)
        .isEqualTo(Map.of("rows", 2));
  }

  @Test
  void aProcessorThatFailsIsDetachedAndNamed() {
    Processor late =
        new Custom(
            "late",
            batches -> batches.skip(2).flatMap(b -> Flux.error(new IllegalStateException("oops"))));
    Processor early =
        new Custom(
            "early",
            batches -> {
              throw new IllegalStateException("oops");
            });
    Summary summary =
        summarize(Pipeline.of(late, early, new KernelTimer()).process(script.batches()));

    assertThat(summary.rows()).map(row -> row.durations().totalNs()).containsExactly(14L, 7L);
    assertThat(summary.processes().get(0).notices())
        .map(notice -> notice.replaceAll(" failed and was detached: .*oops", ""))
        .containsExactlyInAnyOrder("Processor late", "Processor early");
  }

  @Test
  void anOutputThatFailsOrLagsCostsTheOthersNothing() {
    List<Batch> prompt = new ArrayList<>();
    List<Batch> lagging = new ArrayList<>();
    List<String> failures =
        Pipeline.of(new KernelTimer())
            .to("broken", batches -> batches.take(1).then(Mono.error(new IOException("disk full"))))
            .to("prompt", batches -> batches.doOnNext(prompt::add).then())
            .to(
                "lagging",
                batches ->
                    batches.delayElements(Duration.ofMillis(2)).doOnNext(lagging::add).then())
            .run(script.batches())
            .block();

    assertThat(failures).containsExactly("broken failed: disk full");
    assertThat(prompt).hasSize(7).isEqualTo(lagging);
  }

  @Test
  void anOutputsDemandHoldsTheSource() {
    Batch batch = script.batches().blockFirst();
    AtomicInteger taken = new AtomicInteger();
    Flux<Batch> endless =
        Flux.<Batch>generate(sink -> sink.next(batch)).doOnNext(b -> taken.incrementAndGet());
    Disposable run =
        Pipeline.of(new KernelTimer(), new MemoryTracker())
            .to("stalled", batches -> batches.concatMap(b -> Mono.never(), 0).then())
            .run(endless)
            .subscribe();
    run.dispose();

    assertThat(taken).hasValueBetween(1, 10);
  }

  @Test
  void aSourceThatFailsFailsTheRun() {
    Flux<Batch> source = script.batches().concatWith(Flux.error(new IOException("cut")));

    StepVerifier.create(Pipeline.of(new KernelTimer()).to("any", Flux::then).run(source))
        .verifyErrorMessage("cut");
  }
}
