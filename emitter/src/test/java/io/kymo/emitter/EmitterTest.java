package io.kymo.emitter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.kymo.events.Batch;
import io.kymo.events.DeepCopy;
import io.kymo.events.Device;
import io.kymo.events.DualViewUse;
import io.kymo.events.Event;
import io.kymo.events.Gap;
import io.kymo.events.Kernel;
import io.kymo.events.Kind;
import io.kymo.events.Mark;
import io.kymo.events.Metadata;
import io.kymo.events.OpenWork;
import io.kymo.events.ProcessInfo;
import io.kymo.events.RegionPath;
import io.kymo.events.Section;
import io.kymo.events.Site;
import io.kymo.events.Span;
import io.kymo.events.Tick;
import io.kymo.events.Timing;
import io.kymo.events.Unmatched;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class EmitterTest {
  private static final ProcessInfo PROCESS = new ProcessInfo("id", "host", 1, "job", null, null, 0);

  private final AtomicLong clockNs = new AtomicLong();

  private Emitter emitter(Overflow overflow) {
    return new Emitter(PROCESS, "test", overflow, clockNs::get);
  }

  private static <E> List<E> closeAndRead(Emitter emitter, Class<E> type) {
    emitter.close();
    return emitter.batches().flatMapIterable(Batch::events).ofType(type).collectList().block();
  }

  @Test
  void timeGoesToTheInnermostWork() {
    Emitter emitter = emitter(Overflow.BLOCK);
    emitter.pushRegion("r");
    clockNs.set(1);
    emitter.beginDeepCopy(new DeepCopy.Transfer("Host", "a", "Host", "b", 8));
    clockNs.set(3);
    long kernel = emitter.beginKernel(Kind.REDUCE, "k", Emitter.HOST);
    clockNs.set(7);
    long fence = emitter.beginFence("inside", Emitter.HOST);
    clockNs.set(15);
    emitter.end(fence);
    emitter.end(kernel);
    emitter.endDeepCopy();
    fence = emitter.beginFence("alone", Emitter.HOST);
    clockNs.set(31);
    emitter.end(fence);
    emitter.popRegion();

    assertThat(closeAndRead(emitter, Span.class))
        .extracting(Span::name, Span::durationNs, Span::selfNs)
        .containsExactly(
            tuple("inside", 8L, 0L),
            tuple("k", 12L, 12L),
            tuple("Host -> Host", 14L, 2L),
            tuple("alone", 16L, 16L),
            tuple("r", 31L, 1L));
  }

  @Test
  void anyOrderOfCallbacksIsAccountedForAndNeverCountsTimeTwice() {
    for (long seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      clockNs.set(0);
      Emitter emitter = emitter(Overflow.BLOCK);
      long ids = 0;
      for (int i = 0; i < 200; i++) {
        clockNs.addAndGet(random.nextInt(50_000_000));
        switch (random.nextInt(7)) {
          case 0 -> emitter.pushRegion("r");
          case 1 -> emitter.popRegion();
          case 2 -> ids = emitter.beginKernel(Kind.FOR, "k", Emitter.HOST);
          case 3 -> ids = emitter.beginFence("f", Emitter.HOST);
          default -> emitter.end(ids - random.nextInt(4));
        }
      }
      List<Event> events = closeAndRead(emitter, Event.class);
      List<Span> spans = only(Span.class, events);
      List<Tick> ticks = only(Tick.class, events);

      assertThat(
              2 * spans.size()
                  + only(Unmatched.class, events).size()
                  + ticks.get(ticks.size() - 1).open().size())
          .isEqualTo(200);
      assertThat(ticks.stream().mapToLong(Tick::received).sum()).isEqualTo(200);
      assertThat(spans).allMatch(span -> span.selfNs() >= 0 && span.selfNs() <= span.durationNs());
      assertThat(spans.stream().mapToLong(Span::selfNs).sum()).isLessThanOrEqualTo(clockNs.get());
    }
  }

  private static <E> List<E> only(Class<E> type, List<Event> events) {
    return events.stream().filter(type::isInstance).map(type::cast).toList();
  }

  @Test
  void aHungProcessStillTicksAndSaysWhereItIs() {
    Emitter emitter = emitter(Overflow.BLOCK);
    emitter.beginKernel(Kind.SCAN, "stuck", Emitter.HOST);
    clockNs.set(2_500_000_000L);

    assertThat(emitter.batches().flatMapIterable(Batch::events).ofType(Tick.class).blockFirst())
        .isEqualTo(
            new Tick(
                PROCESS, 2_000_000_000, 1, 0, "", List.of(new OpenWork(0, Kind.SCAN, "stuck", 0))));
  }

  @Test
  void blockingLosesNothingFromManyThreads() throws InterruptedException {
    Emitter emitter = Emitter.start("test", Overflow.BLOCK);
    CompletableFuture<Map<String, Long>> counts =
        emitter
            .batches()
            .flatMapIterable(Batch::events)
            .ofType(Kernel.class)
            .collect(
                Collectors.groupingBy(
                    kernel -> kernel.site().regions().toString(), Collectors.counting()))
            .toFuture();
    List<Thread> threads = new ArrayList<>();
    for (String name : List.of("a", "b", "c")) {
      threads.add(
          new Thread(
              () -> {
                emitter.pushRegion(name);
                for (int i = 0; i < 100_000; i++) {
                  emitter.end(emitter.beginKernel(Kind.FOR, "k", Emitter.HOST));
                }
                emitter.popRegion();
              }));
    }
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
    emitter.close();

    assertThat(counts.join()).isEqualTo(Map.of("a", 100_000L, "b", 100_000L, "c", 100_000L));
  }

  @Test
  void droppingCountsEveryCallback() {
    Emitter emitter = emitter(Overflow.DROP);
    for (int i = 0; i < 100_000; i++) {
      emitter.end(emitter.beginKernel(Kind.FOR, "k", Emitter.HOST));
    }
    List<Event> events = closeAndRead(emitter, Event.class);
    long dropped = only(Gap.class, events).stream().mapToLong(Gap::dropped).sum();

    assertThat(dropped).isPositive().isEqualTo(100_000L - only(Kernel.class, events).size());
    assertThat(only(Tick.class, events).stream().mapToLong(Tick::received).sum())
        .isEqualTo(200_000 - dropped);
  }

  @Test
  void sectionsMarksDualViewsAndMetadataBecomeEvents() {
    Emitter emitter = emitter(Overflow.BLOCK);
    long section = emitter.createSection("io");
    emitter.startSection(section);
    clockNs.set(5);
    emitter.stopSection(section);
    emitter.destroySection(section);
    emitter.startSection(section);
    emitter.mark("halfway");
    emitter.useDualView(DualViewUse.Action.SYNC, "dual", 8, true);
    emitter.declareMetadata("key", "value");

    assertThat(closeAndRead(emitter, Event.class))
        .containsSequence(
            new Section(
                new Site(PROCESS, 0, Kind.SECTION, "io", RegionPath.ROOT, null, Timing.HOST),
                0,
                5,
                0,
                false),
            new Unmatched(PROCESS, 5, 0, "start of an unknown section"),
            new Mark(PROCESS, 5, 0, "halfway"),
            new DualViewUse(PROCESS, 5, DualViewUse.Action.SYNC, "dual", 8, true),
            new Metadata(PROCESS, 5, "key", "value"));
  }

  @Test
  void anAsynchronousLaunchIsNotCalledKernelTime() {
    Emitter emitter = emitter(Overflow.BLOCK);
    emitter.end(emitter.beginKernel(Kind.FOR, "k", new Device(Device.Backend.CUDA, 0, 1)));

    assertThat(closeAndRead(emitter, Kernel.class).get(0).site().timing()).isEqualTo(Timing.LAUNCH);
  }
}
