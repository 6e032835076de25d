package io.kymo.emitter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kymo.events.Event;
import io.kymo.events.Gap;
import io.kymo.events.Kernel;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessState;
import io.kymo.events.Unmatched;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rings that no living connector would leave: torn by a kill, or overwritten. */
class RingReaderTest {
  private static final int CAPACITY = 64;

  @TempDir Path folder;

  private static long header(int type, long argument, long offsetNs) {
    return Records.untimed(type, 0, 0) | (argument << 18) | (offsetNs << 37);
  }

  private List<Event> readAfterDeath(long... afterClock) throws IOException {
    ByteBuffer bytes =
        ByteBuffer.allocate((RingFile.RING_WORD + CAPACITY) * 8).order(ByteOrder.nativeOrder());
    LongBuffer words =
        bytes.put("KYMORING".getBytes(UTF_8)).putLong(1).putLong(CAPACITY).clear().asLongBuffer();
    words
        .position(RingFile.RING_WORD)
        .put(new long[] {header(Records.CLOCK, 4, 0), 0, 1, 0, 0})
        .put(afterClock);
    words.put(RingFile.Field.WRITE_POSITION.word, 5 + afterClock.length);
    try (RingFile file = RingFile.open(Files.write(folder.resolve("ring"), bytes.array()))) {
      ProcessInfo process = new ProcessInfo("id", "host", 1, "job", null, null, 0);
      RingReader reader = new RingReader(file, new Pairer(process, 0, "test"), 0, 0.01);
      reader.endAfterBacklog(100, ProcessState.ABORTED, "killed");
      List<Event> events = reader.poll(100).events();
      assertThat(reader.hasEnded()).isTrue();
      return events;
    }
  }

  @Test
  void recordsAfterATornOneAreRead() throws IOException {
    long looksCommitted = header(Records.POP, 0, 0);
    List<Event> events =
        readAfterDeath(
            0,
            header(Records.PENDING, 1, 0),
            looksCommitted,
            header(Records.BEGIN, 0, 5),
            header(Records.END, 0, 12));

    assertThat(events)
        .filteredOn(Kernel.class::isInstance)
        .singleElement()
        .extracting("durationNs")
        .isEqualTo(7L);
    assertThat(events)
        .filteredOn(Gap.class::isInstance)
        .singleElement()
        .extracting("dropped")
        .isEqualTo(2L);
    assertThat(events).noneMatch(Unmatched.class::isInstance);
  }

  @Test
  void anOverwrittenRingEndsItsProcessAndNothingElse() throws IOException {
    Random random = new Random(1);
    for (int i = 0; i < 300; i++) {
      long[] words =
          LongStream.generate(
                  () ->
                      header(random.nextInt(28), random.nextInt(5), random.nextInt(9))
                          >>> (random.nextInt(4) == 0 ? 37 : 0))
              .limit(40)
              .toArray();

      assertThat(readAfterDeath(words)).last().isInstanceOf(ProcessEnded.class);
    }
  }
}
