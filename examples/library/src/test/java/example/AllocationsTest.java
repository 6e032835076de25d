package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.kymo.emitter.Script;
import io.kymo.events.Result;
import io.kymo.processors.Pipeline;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AllocationsTest {
  @Test
  void freesDoNotCount() {
    Script script =
        new Script()
            .call(kokkos -> kokkos.allocate("Host", "x", 0x1000, 800))
            .call(kokkos -> kokkos.deallocate("Host", "x", 0x1000, 800))
            .call(kokkos -> kokkos.allocate("Host", "y", 0x1000, 200));

    List<Result> results = Pipeline.of(new Allocations()).results(script.batches());

    assertEquals(
        List.of(Map.of("count", 2L, "bytes", 1000L)),
        results.stream().map(Result::fields).toList());
  }
}
