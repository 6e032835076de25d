package io.kymo.processors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kymo.emitter.Script;
import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Kernel;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Result;
import io.kymo.events.Window;
import io.kymo.events.plugin.Delivery;
import io.kymo.events.plugin.Plugin;
import io.kymo.events.summary.ProcessorResults;
import io.kymo.events.summary.Summarizer;
import io.kymo.events.summary.Summary;
import io.kymo.processors.timing.KernelTimer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

class IsolationTest {
  private static final int KERNELS = 300_000;

  record Seen(ProcessInfo process, long timeNs, String name) implements Result {}

  private record Custom(
      String name, Delivery delivery, Function<Flux<Batch>, Flux<? extends Event>> body)
      implements Processor {
    @Override
    public Flux<? extends Event> process(Flux<Batch> batches) {
      return body.apply(batches);
    }
  }

  private static Flux<Batch> kernels(int count) {
    Script script = new Script();
    for (int i = 0; i < count; i++) {
      script.kernel("k" + i % 7, Duration.ofNanos(10_000 + i));
    }
    return script.batches();
  }

  private static Flux<Seen> echo(Flux<Batch> batches) {
    return batches
        .flatMapIterable(batch -> batch.ofType(Kernel.class))
        .map(k -> new Seen(k.process(), k.timeNs(), k.name()));
  }

  private static Summary summarize(Pipeline pipeline, Flux<Batch> source) {
    return pipeline.process(source).collect(Summarizer::new, Summarizer::add).block().snapshot();
  }

  private static Processor spooledUntil(CountDownLatch start, Consumer<Batch> action) {
    return new Custom(
        "late",
        Delivery.SPOOLED,
        batches -> batches.doOnNext(batch -> await(start)).doOnNext(action).thenMany(Flux.empty()));
  }

  private static void await(CountDownLatch latch) {
    try {
      latch.await();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  @Test
  void aSpooledProcessorGetsEveryEventInOrderAfterTheSourceHasEnded() {
    Flux<Batch> source = kernels(KERNELS);
    CountDownLatch ended = new CountDownLatch(1);
    List<Event> seen = new ArrayList<>();
    Processor late = spooledUntil(ended, batch -> batch.forEach(seen::add));

    Pipeline.of(late).results(source.doOnComplete(ended::countDown));

    assertThat(seen.equals(source.flatMapIterable(Batch::events).collectList().block())).isTrue();
  }

  @Test
  void typedResultsReachLaterProcessorsAndTheSummaryUnderTheProcessorsName() {
    Processor counter =
        new Custom(
            "counter",
            Delivery.SPOOLED,
            batches ->
                batches.flatMapIterable(batch -> batch.ofType(Seen.class)).skip(KERNELS - 1));
    Summary summary =
        summarize(
            Pipeline.of(new Custom("echo", Delivery.INLINE, IsolationTest::echo), counter),
            kernels(KERNELS));

    assertThat(summary.results())
        .map(results -> results.processor() + " " + results.count() + " " + results.latest().size())
        .containsExactly("counter 1 1", "echo 300000 1000");
  }

  @Test
  void aReplayDropsOnlyTheResultsOfProcessorsThatRunAgain() {
    Processor first = new Custom("first", Delivery.INLINE, IsolationTest::echo);
    Processor second = new Custom("second", Delivery.INLINE, IsolationTest::echo);
    Flux<Batch> recorded =
        Pipeline.of(first, second)
            .process(kernels(5))
            .flatMapIterable(Batch::events)
            .filter(event -> !(event instanceof Window))
            .map(
                event ->
                    event instanceof Seen seen
                        ? new Result.Plain(seen.process, 0, "first", Map.of())
                        : event)
            .map(Batch::of);

    assertThat(summarize(Pipeline.of(second), recorded).results())
        .map(ProcessorResults::count)
        .containsExactly(10L, 5L);
    assertThat(summarize(Pipeline.of(first), recorded).results())
        .map(ProcessorResults::count)
        .containsExactly(5L);
  }

  @Test
  void errorsThatReactorRethrowsAndBadResultsDetachToo() {
    Processor fatal =
        new Custom(
            "fatal",
            Delivery.INLINE,
            batches ->
                batches.map(
                    batch -> {
                      throw new NoClassDefFoundError("Gone");
                    }));
    Processor homeless =
        new Custom(
            "homeless", Delivery.INLINE, batches -> batches.map(batch -> new Seen(null, 0, "")));
    Summary summary = summarize(Pipeline.of(new KernelTimer(), fatal, homeless), kernels(70));

    assertThat(summary.rows()).map(row -> row.durations().count()).hasSize(7).containsOnly(10L);
    assertThat(summary.processes().get(0).notices())
        .hasSize(2)
        .anyMatch(notice -> notice.matches("Processor fatal .*NoClassDefFoundError: Gone"))
        .anyMatch(notice -> notice.matches("Processor homeless .*has no process"));
    assertThatThrownBy(() -> Pipeline.of(fatal).results(kernels(1))).hasMessageContaining("Gone");
  }

  @Test
  void resultsThatNeverEndDoNotStopTheSource() {
    Processor endless =
        new Custom(
            "endless",
            Delivery.SPOOLED,
            batches -> echo(batches).next().flatMapMany(seen -> Mono.just(seen).repeat()));
    Summary summary =
        summarize(
            Pipeline.of(new KernelTimer(), endless).whileCatchingUp(name -> false), kernels(70));

    assertThat(summary.rows()).hasSize(7);
    assertThat(summary.processes().get(0).notices())
        .singleElement()
        .asString()
        .contains("still behind");
  }

  @Test
  void aFloodOfTypedResultsGoesToDiskAndSaysSo() {
    CountDownLatch ended = new CountDownLatch(1);
    AtomicLong seen = new AtomicLong();
    Processor flood = new Custom("flood", Delivery.DIRECT, batches -> echo(batches));
    Processor late =
        spooledUntil(ended, batch -> seen.addAndGet(batch.ofType(Result.class).size()));
    Flux<Batch> source = kernels(40_000).flatMapIterable(Batch::events).map(Batch::of);
    Summary summary = summarize(Pipeline.of(flood, late), source.doOnComplete(ended::countDown));

    assertThat(seen).hasValue(40_000);
    assertThat(summary.processes().get(0).notices())
        .singleElement()
        .asString()
        .contains("as Result.Plain");
  }

  @Test
  void twoSubscriptionsAtTheStartSeeEverythingAndALateOneFails() {
    Processor both =
        new Custom("both", Delivery.INLINE, batches -> Flux.merge(echo(batches), echo(batches)));
    Processor again =
        new Custom("again", Delivery.INLINE, batches -> Flux.concat(echo(batches), echo(batches)));

    assertThat(Pipeline.of(both).results(kernels(500))).hasSize(1000);
    assertThatThrownBy(() -> Pipeline.of(again).results(kernels(5)))
        .hasMessageContaining("subscribed again");
  }

  @Test
  void theCallerCanStopWaitingForOneThatIsBehind() {
    Processor stuck = new Custom("stuck", Delivery.SPOOLED, batches -> Flux.never());
    List<String> asked = new ArrayList<>();
    Summary summary =
        summarize(Pipeline.of(stuck).whileCatchingUp(name -> !asked.add(name)), kernels(1));

    assertThat(asked).containsExactly("stuck");
    assertThat(summary.processes().get(0).notices())
        .singleElement()
        .asString()
        .contains("still behind");
  }

  @Test
  void aSinkOnItsOwnThreadIsToldOfTheSourcesFailure() {
    List<Throwable> told = new ArrayList<>();
    Mono<List<String>> run =
        Pipeline.of()
            .to(new Plugin() {}, batches -> batches.doOnError(told::add).then())
            .run(kernels(3).concatWith(Flux.error(new IOException("cut"))));

    StepVerifier.create(run).verifyErrorMessage("cut");
    assertThat(told).map(Throwable::getMessage).containsExactly("cut");
  }

  @Test
  void aFailureOfASinkOnItsOwnThreadIsReturned() {
    assertThat(
            Pipeline.of()
                .to(
                    new Plugin() {},
                    batches -> batches.then(Mono.error(new IOException("disk full"))))
                .run(kernels(3))
                .block())
        .containsExactly("IsolationTest failed: disk full");
  }
}
