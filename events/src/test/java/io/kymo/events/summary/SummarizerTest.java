package io.kymo.events.summary;

import static org.assertj.core.api.Assertions.assertThat;

import io.kymo.events.Batch;
import io.kymo.events.Counts;
import io.kymo.events.Kind;
import io.kymo.events.Samples;
import io.kymo.events.Timing;
import io.kymo.events.TimingRow;
import io.kymo.events.TimingWindow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SummarizerTest {
  private static Batch window(int rank, long second, TimingRow... rows) {
    return Batch.of(
        new TimingWindow(
            Samples.process(rank),
            second * 1000,
            (second + 1) * 1000,
            new Counts(10, 1, 0, Map.of()),
            List.of(rows),
            List.of()));
  }

  @Test
  void windowsAddUpAcrossTimeAndRanksInAnyOrder() {
    List<Batch> windows =
        new ArrayList<>(
            List.of(
                window(0, 0, Samples.row(Kind.FOR, "k", Timing.HOST, 10, 20)),
                window(
                    0,
                    1,
                    Samples.row(Kind.FOR, "k", Timing.HOST, 30),
                    Samples.row(Kind.FOR, "k", Timing.LAUNCH, 1)),
                window(1, 0, Samples.row(Kind.FOR, "k", Timing.HOST, 120)),
                window(2, 0)));
    for (int seed = 0; seed < 10; seed++) {
      Collections.shuffle(windows, new Random(seed));
      Summarizer summarizer = new Summarizer();
      windows.forEach(summarizer::add);
      Summary summary = summarizer.snapshot();

      assertThat(summary.rows().stream().map(MergedRow::total))
          .containsExactly(
              Samples.row(Kind.FOR, "k", Timing.HOST, 10, 20, 30, 120),
              Samples.row(Kind.FOR, "k", Timing.LAUNCH, 1));
      assertThat(summary.rows().get(0).spread())
          .isEqualTo(new MergedRow.Spread(0, 60, 120, Samples.process(1)));
      assertThat(summary.counts()).isEqualTo(new Counts(40, 4, 0, Map.of()));
      assertThat(summary.wallNs()).isEqualTo(4000);
      assertThat(summary.coverage()).containsExactly(new Coverage("job", 3, 512, 2));
    }
  }
}
