package io.kymo.processors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.kymo.emitter.Emitter;
import io.kymo.events.Batch;
import io.kymo.events.CopyRow;
import io.kymo.events.DeepCopy;
import io.kymo.events.EnergyWindow;
import io.kymo.events.Event;
import io.kymo.events.MemoryWindow;
import io.kymo.events.OpenWork;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessStarted;
import io.kymo.events.ProcessState;
import io.kymo.events.SpaceUsage;
import io.kymo.events.Span;
import io.kymo.events.TimingWindow;
import io.kymo.processors.filtering.Filter;
import io.kymo.processors.memory.MemoryTracker;
import io.kymo.processors.timing.KernelTimer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class BuiltInProcessorsTest {
  @Test
  void aResultAfterAProcesssEndDoesNotStartItAgain() {
    ProcessInfo process = new ProcessInfo("id", "host", 1, "job", null, null, 0);
    List<Event> firsts = new ArrayList<>();
    Flux<Batch> batches =
        Flux.<Event>just(
                new ProcessStarted(process, 0, "app"),
                new ProcessEnded(process, 1, ProcessState.FINISHED, "finalized"),
                new EnergyWindow(process, 0, 1, "run", List.of(), List.of()))
            .map(Batch::of);
    PerProcess.run(
            batches,
            first -> {
              firsts.add(first);
              return new PerProcess() {
                @Override
                public void add(Batch batch, Consumer<Event> results) {}

                @Override
                public void finish(Consumer<Event> results) {}
              };
            })
        .blockLast();
    assertThat(firsts).singleElement().isInstanceOf(ProcessStarted.class);
  }

  private final Callbacks script = new Callbacks();

  @Test
  void aKernelCountsInTheWindowInWhichItEnds() {
    script.kernel("a", 400_000_000).kernel("a", 500_000_000).kernel("b", 2_200_000_000L);

    assertThat(script.through(TimingWindow.class, new KernelTimer()))
        .extracting(
            TimingWindow::endNs,
            window ->
                window.rows().stream()
                    .map(row -> row.key().name() + ": " + row.durations())
                    .toList(),
            window -> window.open().stream().map(OpenWork::name).toList())
        .containsExactly(
            tuple(3_000_000_000L, List.of("a: 2 in 900000000 ns"), List.of("b")),
            tuple(3_100_000_000L, List.of("b: 1 in 2200000000 ns"), List.of()));
  }

  @Test
  void thePeakListsTheViewsThatWereLiveThen() {
    Emitter emitter = script.emitter;
    emitter.allocate("Host", "early", 1, 50);
    emitter.deallocate("Host", "early", 1, 50);
    emitter.allocate("Host", "small", 2, 20);
    emitter.allocate("Host", "large", 3, 40);
    emitter.deallocate("Host", "large", 3, 40);
    emitter.allocate("Host", "late", 4, 30);

    assertThat(script.through(MemoryWindow.class, new MemoryTracker()).get(0).spaces())
        .containsExactly(
            new SpaceUsage(
                "Host",
                60,
                50,
                2,
                4,
                0,
                List.of(new SpaceUsage.View("large", 40), new SpaceUsage.View("small", 20)),
                List.of(new SpaceUsage.View("late", 30), new SpaceUsage.View("small", 20))));
  }

  @Test
  void copiesAddUpPerPairOfSpaces() {
    for (String to : List.of("Cuda", "Host", "Cuda")) {
      script.emitter.beginDeepCopy(new DeepCopy.Transfer("Host", "a", to, "b", 1000));
      script.clockNs.addAndGet(500);
      script.emitter.endDeepCopy();
    }

    assertThat(script.through(MemoryWindow.class, new MemoryTracker()).get(0).copies())
        .extracting(CopyRow::toSpace, CopyRow::bytes, row -> row.bytesPerSecond().getAsLong())
        .containsExactly(
            tuple("Cuda", 2000L, 2_000_000_000L), tuple("Host", 1000L, 2_000_000_000L));
  }

  @Test
  void aNameFilterKeepsTheRegionTree() {
    script.emitter.pushRegion("solve");
    script.kernel("dot", 1).kernel("dot2", 1).kernel("axpy", 1).emitter.popRegion();
    script.kernel("dot", 1);
    Filter filter =
        new Filter(
            Pattern.compile("dot"), Pattern.compile("2$"), Set.of(), Pattern.compile("^solve"));

    assertThat(script.through(Span.class, filter)).map(Span::name).containsExactly("dot", "solve");
  }
}
