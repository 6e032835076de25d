package io.kymo.events;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BatchTest {
  @Test
  void keepsEveryEventInOrder() {
    Batch.Builder reused = new Batch.Builder(Samples.PROCESS);
    for (long seed = 0; seed < 100; seed++) {
      List<Event> events = new Samples(seed).facts();
      events.forEach(reused::add);
      Batch batch = reused.build();
      new Samples(seed + 1).facts().forEach(reused::add);
      assertThat(reused.build().size()).isEqualTo(events.size());

      assertThat(batch.events()).isEqualTo(events);
      assertThat(batch.first()).isEqualTo(events.get(0));
      assertThat(batch.filter(event -> event.timeNs() % 2 == 0).events())
          .isEqualTo(events.stream().filter(event -> event.timeNs() % 2 == 0).toList());
    }
  }

  @Test
  void deviceIdsAreDecoded() {
    assertThat(
            Stream.of((2 << 24) | (5 << 17) | 9, 0x01ffffff, 200 << 24).map(Device::fromKokkosId))
        .containsExactly(
            new Device(Device.Backend.CUDA, 5, 9),
            new Device(Device.Backend.OPENMP, 0, 0),
            new Device(Device.Backend.UNKNOWN, 0, 0));
  }

  @Test
  void partsOfABatchAreThoseOfItsEvents() {
    Batch batch = Batch.of(Samples.PROCESS, new Samples(1).facts());
    List<Event> events = batch.events();

    assertThat(batch.kernels(kernel -> kernel.durationNs() % 2 == 0))
        .isNotEmpty()
        .isEqualTo(
            events.stream().filter(e -> e instanceof Kernel k && k.durationNs() % 2 == 0).toList());
    for (Class<?> type : List.of(Span.class, Kernel.class, Mark.class)) {
      assertThat(batch.ofType(type)).isEqualTo(events.stream().filter(type::isInstance).toList());
    }
    assertThat(batch.slice(2, 9).events()).isEqualTo(events.subList(2, 9));
  }
}
