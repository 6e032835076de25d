package io.kymo.sinks.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.kymo.events.Batch;
import io.kymo.events.Counts;
import io.kymo.events.Durations;
import io.kymo.events.Kind;
import io.kymo.events.ProcessInfo;
import io.kymo.events.RegionPath;
import io.kymo.events.Timing;
import io.kymo.events.TimingRow;
import io.kymo.events.TimingWindow;
import java.util.List;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class ConsoleSinkTest {
  private static TimingRow row(Kind kind, String name, long totalNs, long selfNs) {
    Durations.Recorder durations = new Durations.Recorder();
    durations.record(totalNs);
    return new TimingRow(
        new TimingRow.Key(kind, name, Timing.HOST, RegionPath.ROOT),
        durations.snapshot(),
        selfNs,
        0);
  }

  private static List<String> whereTimeWent(long wallNs, TimingRow... rows) {
    ProcessInfo process = new ProcessInfo("id", "host", 1, "job", null, null, 0);
    Batch batch =
        Batch.of(new TimingWindow(process, 0, wallNs, Counts.NONE, List.of(rows), List.of()));
    StringBuilder report = new StringBuilder();
    new ConsoleSink(report::append).consume(Flux.just(batch)).block();
    return report
        .toString()
        .lines()
        .dropWhile(line -> !line.startsWith("Where the time went"))
        .skip(1)
        .takeWhile(line -> !line.isEmpty())
        .map(line -> line.replaceAll("[ #]+", " ").strip())
        .toList();
  }

  @Test
  void nestedWorkIsInOneShareOnly() {
    assertThat(
            whereTimeWent(
                1000,
                row(Kind.REGION, "all", 1000, 200),
                row(Kind.COPY, "c", 800, 300),
                row(Kind.FOR, "in the copy", 500, 500)))
        .containsExactly(
            "50.0% 500 ns kernels", "30.0% 300 ns deep copies", "20.0% 200 ns everything else");
  }

  @Test
  void overlappingThreadsNeverExceedTheWhole() {
    assertThat(whereTimeWent(500, row(Kind.FOR, "a", 450, 450), row(Kind.FOR, "b", 450, 450)))
        .containsExactly("100.0% 900 ns kernels", "0.0% 0 ns everything else");
  }
}
