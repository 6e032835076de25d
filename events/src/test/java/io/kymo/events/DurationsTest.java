package io.kymo.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class DurationsTest {
  private static Durations of(List<Long> values) {
    Durations.Recorder recorder = new Durations.Recorder();
    values.forEach(recorder::record);
    return recorder.snapshot();
  }

  @Property(seed = "1", tries = 300)
  void mergingEqualsRecordingTogether(
      @ForAll List<@LongRange(max = 1L << 50) Long> a,
      @ForAll List<@LongRange(max = 1L << 50) Long> b) {
    assertThat(of(a).plus(of(b))).isEqualTo(of(Stream.concat(b.stream(), a.stream()).toList()));
  }

  @Property(seed = "2", tries = 300)
  void statisticsAgreeWithTheSortedValues(
      @ForAll @Size(min = 1, max = 200) List<@LongRange(max = 1L << 50) Long> values,
      @ForAll @IntRange(min = 1, max = 100) int percent) {
    List<Long> sorted = values.stream().sorted().toList();
    long exact = sorted.get((int) Math.ceil(sorted.size() * percent / 100.0) - 1);
    Durations durations = of(values);

    assertThat(durations.percentileNs(percent)).isBetween(exact - exact / 63, exact + exact / 63);
    assertThat(
            List.of(durations.count(), durations.totalNs(), durations.minNs(), durations.maxNs()))
        .containsExactly(
            (long) values.size(),
            values.stream().mapToLong(v -> v).sum(),
            sorted.get(0),
            sorted.get(sorted.size() - 1));
  }

  @Test
  void aHistogramOutOfOrderIsRefused() {
    assertThatThrownBy(() -> Durations.of(9, 4, 5, new long[] {5, 1, 4, 1}))
        .hasMessageContaining("rising");
  }
}
