package io.kymo.emitter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.kymo.events.DeviceProgress;
import io.kymo.events.Event;
import io.kymo.events.GpuUse;
import io.kymo.events.Kernel;
import io.kymo.events.Kind;
import io.kymo.events.MemoryEvent;
import io.kymo.events.Metadata;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessState;
import io.kymo.events.Site;
import io.kymo.events.Span;
import io.kymo.events.Tick;
import io.kymo.events.Timing;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** Reads a ring that was written on an H100. */
class DeviceJoinTest {
  @TempDir Path folder;

  private byte[] words;

  @BeforeEach
  void unpack() throws IOException {
    try (InputStream in =
        new GZIPInputStream(getClass().getResourceAsStream("/h100/mix-ring.gz"))) {
      words = in.readAllBytes();
    }
  }

  /** As if the process had been killed after writing so many bytes, unless those are all. */
  private List<Event> read(int length) throws IOException {
    ByteBuffer bytes =
        ByteBuffer.allocate(RingFile.RING_WORD * 8 + words.length).order(ByteOrder.nativeOrder());
    bytes.put("KYMORING".getBytes(UTF_8)).putLong(1).putLong(words.length / 8);
    bytes
        .putLong(RingFile.Field.WRITE_POSITION.word * 8, length / 8)
        .put(RingFile.RING_WORD * 8, words);
    try (RingFile file = RingFile.open(Files.write(folder.resolve("ring"), bytes.array()))) {
      ProcessInfo process = new ProcessInfo("id", "host", 1, "job", null, null, 0);
      RingReader reader = new RingReader(file, new Pairer(process, 0, "gpu_mix"), 0, 0.01);
      reader.endAfterBacklog(
          0, length == words.length ? ProcessState.FINISHED : ProcessState.ABORTED, "");
      List<Event> events = new ArrayList<>();
      while (!reader.hasEnded()) {
        events.addAll(reader.poll(0).events());
      }
      return events;
    }
  }

  private static <E> Stream<E> all(Class<E> type, List<Event> events) {
    return events.stream().filter(type::isInstance).map(type::cast);
  }

  private static List<Span> named(String name, List<Event> events) {
    return all(Span.class, events)
        .filter(span -> span.name().matches("(_Z\\d+)?" + name + "(4Spin)?"))
        .toList();
  }

  @ParameterizedTest
  @CsvFileSource(resources = "/h100/mix-events.csv")
  void timesAgreeWithCudaEvents(String name, int count, long eventNs) throws IOException {
    List<Span> spans = named(name, read(words.length));

    assertThat(spans)
        .hasSize(name.equals("graph_node") ? 3 * count : count)
        .allMatch(span -> span.site().timing() == Timing.DEVICE);
    assertThat(spans.stream().mapToLong(Span::durationNs).sum())
        .isCloseTo(eventNs, withinPercentage(2));
  }

  @Test
  void workKeepsItsRegionsThreadAndStream() throws IOException {
    List<Event> events = read(words.length);

    assertThat(
            Stream.of(
                    "for",
                    "scan",
                    "bulky",
                    "Cuda -> CudaHostPinned",
                    "graph_node",
                    ".*scal_kernel.*")
                .flatMap(name -> named(name, events).stream().map(Span::site).distinct()))
        .extracting(
            Site::kind,
            site -> site.regions().toString(),
            Site::thread,
            site -> site.device().stream())
        .containsExactly(
            tuple(Kind.FOR, "first", 0, 14),
            tuple(Kind.SCAN, "first/inner", 0, 14),
            tuple(Kind.FOR, "second", 1, 15),
            tuple(Kind.COPY, "second", 1, 15),
            tuple(Kind.NATIVE, "outside", 0, 14),
            tuple(Kind.NATIVE, "cublas", 0, 7));
    assertThat(named("empty", events)).singleElement().extracting(Span::durationNs).isEqualTo(0L);
    assertThat(all(Kernel.class, events))
        .noneMatch(kernel -> kernel.name().contains("cuda_parallel_launch"));
    assertThat(all(DeviceProgress.class, events)).allMatch(progress -> progress.untimed() == 0);
  }

  @Test
  void deviceTimesLieOnTheHostsTimeline() throws IOException {
    List<Event> events = read(words.length);
    Span region = named("inner", events).get(0); // it waits for each of its kernels

    assertThat(named("scan", events))
        .allMatch(
            scan ->
                scan.timeNs() > region.timeNs()
                    && scan.timeNs() + scan.durationNs() < region.timeNs() + region.durationNs());
  }

  @Test
  void busyTimeCountsTheThreadsOverlapOnce() throws IOException {
    List<Event> events = read(words.length);
    BitSet busyUs = new BitSet();
    long originNs = all(Span.class, events).mapToLong(Span::timeNs).min().orElseThrow();
    List<Span> work =
        all(Span.class, events).filter(span -> span.site().timing() == Timing.DEVICE).toList();
    work.forEach(
        span ->
            busyUs.set(
                (int) ((span.timeNs() - originNs) / 1000),
                (int) ((span.timeNs() + span.durationNs() - originNs) / 1000)));
    long busyNs =
        all(DeviceProgress.class, events)
            .flatMap(progress -> progress.gpus().stream())
            .mapToLong(GpuUse::busyNs)
            .sum();

    assertThat(busyNs).isCloseTo(busyUs.cardinality() * 1000L, withinPercentage(1));
    assertThat(busyNs).isLessThan(work.stream().mapToLong(Span::durationNs).sum() * 3 / 4);
  }

  @Test
  void whereverAKillFallsEveryEndedLaunchIsCounted() throws IOException {
    LongBuffer ring = ByteBuffer.wrap(words).order(ByteOrder.nativeOrder()).asLongBuffer();
    long mostUntimed = 0;
    for (int at = 0, records = 0; at < ring.limit(); records++) {
      at += 1 + Records.payloadWords(Records.type(ring.get(at), 0), ring.get(at));
      if (records % 37 == 0) {
        List<Event> events = read(at * 8);
        List<Tick> ticks = all(Tick.class, events).toList();
        long others =
            events.stream()
                .filter(
                    event ->
                        event instanceof MemoryEvent
                            || (event instanceof Metadata fact
                                && !fact.key().startsWith(Metadata.GPU_KEY)))
                .count();
        long untimed = all(DeviceProgress.class, events).mapToLong(DeviceProgress::untimed).sum();
        assertThat(
                2 * all(Span.class, events).count()
                    + others
                    + ticks.get(ticks.size() - 1).open().size())
            .isEqualTo(ticks.stream().mapToLong(Tick::received).sum());
        assertThat(untimed)
            .isGreaterThanOrEqualTo(
                all(Span.class, events)
                    .filter(span -> span.site().timing() == Timing.LAUNCH)
                    .count());
        mostUntimed = Math.max(mostUntimed, untimed);
      }
    }
    assertThat(mostUntimed).isGreaterThan(20);
  }
}
