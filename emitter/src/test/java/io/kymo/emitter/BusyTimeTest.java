package io.kymo.emitter;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BusyTimeTest {
  private static final long MS = 1_000_000;

  @Test
  void countsEachMomentOnceInAnyOrder() {
    Random random = new Random(1);
    for (int round = 0; round < 100; round++) {
      BusyTime busy = new BusyTime();
      BitSet covered = new BitSet();
      for (int i = 0; i < 200; i++) {
        int from = random.nextInt(2000);
        int to = from + random.nextInt(i % 50 == 0 ? 900 : 8);
        int before = covered.cardinality();
        covered.set(from, to);
        assertThat(busy.add(from * 10_000L, to * 10_000L))
            .isEqualTo((covered.cardinality() - before) * 10_000L);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {60_000, 3_000_000})
  void aLongKernelAddsOnlyTheGapsOfThoseReportedBeforeIt(long lengthMs) {
    BusyTime busy = new BusyTime();
    long endMs = 5_000_000;
    for (long ms = 0; ms < endMs; ms += 20) {
      busy.add(ms * MS, (ms + 5) * MS);
    }
    assertThat(busy.add((endMs - lengthMs) * MS, endMs * MS)).isEqualTo(lengthMs * MS * 3 / 4);
  }
}
