package io.kymo.sinks.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Kernel;
import io.kymo.events.Kind;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessStarted;
import io.kymo.events.RegionPath;
import io.kymo.events.Site;
import io.kymo.events.Timing;
import io.kymo.sinks.Sink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class FileSinksTest {
  private static final ProcessInfo PROCESS = new ProcessInfo("id", "host", 1, "job", null, null, 0);
  private static final Batch START = Batch.of(new ProcessStarted(PROCESS, 0, "test"));

  @TempDir Path folder;

  private static List<Sink> sinksFor(Path file) {
    return List.of(
        new RecordingSink(OutputFile.whole(file)),
        new EventsSink(OutputFile.whole(file)),
        SummarySink.atEnd(file),
        new CsvSink(file));
  }

  @Test
  void aStreamThatFailsLeavesTheEarlierFile() throws IOException {
    Path file = Files.writeString(folder.resolve("out"), "earlier");
    for (Sink sink : sinksFor(file)) {
      StepVerifier.create(
              sink.consume(Flux.just(START).concatWith(Flux.error(new IllegalStateException()))))
          .verifyError();

      assertThat(file).as(sink.name()).hasContent("earlier");
      assertThat(folder.toFile().list()).containsExactly("out");
    }
  }

  @Test
  void aFailureNamesTheFile() {
    Path file = folder.resolve("missing/out");
    for (Sink sink : sinksFor(file)) {
      assertThatThrownBy(sink.consume(Flux.just(START))::block)
          .hasMessageContaining("cannot write " + file + ": no such");
    }
  }

  @Test
  void aRecordingOfShortKernelsTakesAtMostEightBytesEach() throws IOException {
    List<Site> sites =
        IntStream.range(0, 64)
            .mapToObj(
                i ->
                    new Site(
                        PROCESS,
                        0,
                        Kind.FOR,
                        "k".repeat(200) + i,
                        RegionPath.ROOT,
                        null,
                        Timing.HOST))
            .toList();
    List<Event> kernels =
        IntStream.range(0, 200_000)
            .<Event>mapToObj(i -> new Kernel(sites.get(i % 64), 500L * i, 300, 300, false))
            .toList();
    Path file = folder.resolve("r.kymo");
    new RecordingSink(OutputFile.whole(file))
        .consume(Flux.fromIterable(kernels).buffer(5000).map(part -> Batch.of(PROCESS, part)))
        .block();

    assertThat(Files.size(file)).isLessThanOrEqualTo(8L * kernels.size());
    assertThat(
            new FileSource(List.of(file))
                .batches()
                .flatMapIterable(Batch::events)
                .collectList()
                .block()
                .equals(kernels))
        .isTrue();
  }
}
