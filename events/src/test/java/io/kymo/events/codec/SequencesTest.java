package io.kymo.events.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SequencesTest {
  @Property(seed = "1", tries = 200)
  void itAgreesWithAPlainSet(@ForAll long seed) {
    Random random = new Random(seed);
    Sequences sequences = new Sequences();
    BitSet seen = new BitSet();
    for (int i = 0; i < 40; i++) {
      int first = random.nextInt(150);
      int count = 1 + random.nextInt(6);
      assertThat(sequences.containsAny(first, count))
          .isEqualTo(!seen.get(first, first + count).isEmpty());
      sequences.add(first, count);
      seen.set(first, first + count);
      sequences = new Sequences(sequences.bounds());
      assertThat(sequences.count()).isEqualTo(seen.cardinality());
      assertThat(sequences.missing()).isEqualTo(seen.length() - seen.cardinality());
    }
  }

  @Test
  void theStepToASuccessorsNumbersIsNoLoss() {
    Sequences sequences = new Sequences();
    sequences.add(0, 10);
    sequences.add(Sequences.PER_COLLECTOR + 2, 5);

    assertThat(sequences.missing()).isEqualTo(2);
  }
}
