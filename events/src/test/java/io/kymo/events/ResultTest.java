package io.kymo.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kymo.events.codec.JsonEncoder;
import io.kymo.events.codec.NumberedEvent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ResultTest {
  private static final ProcessInfo PROCESS = Samples.PROCESS;

  record Point(int x, float y) {}

  record Rich(
      ProcessInfo process,
      long timeNs,
      long peakBytes,
      Kind kind,
      Point at,
      Object sizes,
      Map<String, Double> shares,
      String absent)
      implements Result {}

  private static Result.Plain plain(Object value) {
    return new Result.Plain(PROCESS, 0, "p", Map.of("v", value));
  }

  @Test
  void aSnapshotIsWhatAFileGivesBack() {
    Result rich =
        new Rich(
            PROCESS,
            5,
            7,
            Kind.SCAN,
            new Point(1, 0.5f),
            new int[] {2},
            Map.of("z", 1.0, "a", Double.NaN),
            null);

    assertThat(rich.snapshot().fields())
        .hasToString(
            "{peak_bytes=7, kind=scan, at={x=1, y=0.5}, sizes=[2], shares={a=NaN, z=1.0}}");
    assertThat(rich.processor()).isEqualTo("ResultTest");
    assertThat(NumberedEvent.parse(new JsonEncoder().encode(rich, 0)).event())
        .isEqualTo(rich.snapshot());
  }

  @Test
  void fieldsThatCouldNotBeStoredAreRefused() {
    List<Object> loop = new ArrayList<>();
    loop.add(loop);

    assertThatThrownBy(plain(loop)::snapshot).hasMessageContaining("nests more than 32");
    assertThatThrownBy(plain("x".repeat(5 << 20))::snapshot).hasMessageContaining("4 MiB");
    assertThatThrownBy(plain(Arrays.asList(1, null))::snapshot).hasMessageContaining("null");
  }

  @Test
  void windowsKeepTheSameResultsHoweverTheyAreCut() {
    Random random = new Random(1);
    for (int round = 0; round < 30; round++) {
      int longest = 1 << (round % 18);
      List<Result.Plain> all =
          Stream.generate(() -> plain("x".repeat(random.nextInt(longest))))
              .limit(longest > 1000 ? 60 : 2500)
              .toList();
      int cut = random.nextInt(all.size());
      assertThat(window(all.subList(0, cut)).plus(window(all.subList(cut, all.size()))))
          .isEqualTo(window(all));
      assertThat(window(all).latest()).hasSizeBetween(1, 1000).endsWith(all.get(all.size() - 1));
    }
  }

  private static ResultWindow window(List<Result.Plain> results) {
    return new ResultWindow(PROCESS, 0, 0, "p", results.size(), results);
  }
}
