package io.kymo.deployment;

import static io.kymo.deployment.Totals.number;
import static io.kymo.deployment.Totals.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What real processes do, and what breaks other tools. The application always runs on. */
class HostileInputIT {
  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void endsWithNoBeginAreUnmatchedAndHarmNothing() {
    box.profile(
        """
        init; pop; push r; for k 0
        end-id 0; end-id 1; end-id 0xffffffffffffffff; end-copy; stop 7; start 7
        end 0; end 0; pop; pop; kernel k; finalize
        """);

    assertThat(box.totals().events("unmatched")).isEqualTo(9);
    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 2L));
    assertThat(box.totals().regionCounts()).isEqualTo(Map.of("r", 1L));
  }

  @Test
  void aRegionOpenAtExitIsUnfinished() {
    Sandbox.Outcome run = box.profile("init; push main; push step; pop; finalize");

    assertThat(box.totals().open()).containsExactly("region main");
    assertThat(number(box.totals().region("main"), "unfinished")).isEqualTo(1);
    assertThat(box.totals().regionCounts()).isEqualTo(Map.of("main", 0L, "main/step", 1L));
    assertThat(run.err()).contains("main  [unfinished]");
  }

  @Test
  void aKernelThatThrowsLeavesItsRegionWhole() {
    box.profile("init; repeat 3000; push r; for thrower 0; kernel next; pop; done; finalize");

    assertThat(box.totals().counts()).isEqualTo(Map.of("next", 3000L));
    assertThat(box.totals().regionCounts()).isEqualTo(Map.of("r", 3000L));
    assertThat(box.totals().open()).hasSize(3000).containsOnly("for thrower");
  }

  @Test
  void overlappingKernelsAreMatchedById() {
    box.profile(
        "init; for long 0; for short 1; for handed 2; end 1; thread; end 2; done; join; sleep 50;"
            + "for late 1; end 0; end 1; finalize");
    Totals totals = box.totals();

    assertThat(totals.counts())
        .isEqualTo(Map.of("long", 1L, "short", 1L, "handed", 1L, "late", 1L));
    assertThat(number(totals.kernel("long"), "total_ns"))
        .isGreaterThan(number(totals.kernel("handed"), "total_ns") + 49_000_000);
    assertThat(totals.events("unmatched")).isZero();
  }

  @Test
  void threadsKeepTheirOwnRegionsThroughManyLapsOfTheRing() {
    StringBuilder script = new StringBuilder("init;");
    for (String t : List.of("a", "b", "c", "d")) {
      script.append(
          "thread; push T; repeat 3000; push step; mark between; repeat 300; kernel T; done; pop; done; pop; done;"
              .replace("T", t));
    }
    Sandbox.Outcome run = box.profile("--filter-region '^[abc]'", script + "join; tell; finalize");
    Totals totals = box.totals();

    assertThat(totals.counts()).isEqualTo(Map.of("a", 900_000L, "b", 900_000L, "c", 900_000L));
    assertThat(totals.regionCounts())
        .isEqualTo(
            Map.of("a", 1L, "b", 1L, "c", 1L, "a/step", 3000L, "b/step", 3000L, "c/step", 3000L));
    assertThat(totals.events("received")).isEqualTo(run.told("emitted"));
  }

  @Test
  void moreThreadsThanTheLimitMayComeOneAfterAnother() {
    box.profile(
        "init; repeat 5000; thread; push r; kernel k; pop; done; join; done; thread; push left; done; join; thread; push r; pop; done; join; finalize");

    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 5000L));
    assertThat(box.totals().regionCounts()).isEqualTo(Map.of("r", 5001L, "left", 0L));
  }

  @Test
  void strangeNamesStayDistinctAndHarmless() {
    String long1 = "x".repeat(70_000) + "1";
    String long2 = "x".repeat(70_000) + "2";
    String whole = "y".repeat(1 << 20);
    List<String> words =
        List.of(
            "%00",
            "%22q%22,",
            "a%0Ab",
            "%FF",
            "%FE",
            "%EF%BF%BDff",
            "%1B[2J",
            "=1+1",
            "%C3%A9",
            long1,
            long2,
            whole,
            whole + "1",
            whole + "2");
    String script =
        words.stream().map(word -> "kernel " + word + ";").collect(Collectors.joining());
    Sandbox.Outcome run =
        box.profile(
            "--csv t.csv --events e.jsonl --record r.kymo",
            "init;" + script + script + "kernel NULL; finalize");
    Map<String, Long> counts = box.totals().counts();

    assertThat(counts).hasSize(words.size()).containsEntry("", 3L);
    assertThat(counts.values()).containsOnly(2L, 3L);
    assertThat(counts)
        .containsKeys("\"q\",", "a\nb", "\uFFFDff", "\u001b[2J", "é", long1, long2, whole);
    assertThat(run.err())
        .doesNotContain("\u001b")
        .contains("a\\nb", "(empty name)")
        .hasSizeLessThan(5000);
    assertThat(box.read("t.csv")).contains("for,'=1+1,", "for,\"\"\"q\"\",\",");
    for (String stored : List.of("e.jsonl", "r.kymo")) {
      box.shell("kymo report --summary again.json " + stored).succeeded();
      assertThat(box.totals("again.json").counts().equals(counts)).as(stored).isTrue();
    }
  }

  @Test
  void namesPastTheLimitAreAddedUpUnderOne() {
    Sandbox.Outcome run = box.profile("init; repeat 70000; kernel k#; done; finalize");

    assertThat(box.totals().counts()).hasSize(65_537).containsEntry("(other)", 70_000L - 65_536);
    assertThat(run.err()).contains("Names past the first 65,536");
  }

  @Test
  void regionsPastTheDepthLimitStillBalance() {
    Sandbox.Outcome run =
        box.profile(
            "init; repeat 5000; push r; done; kernel k; repeat 5000; pop; done; push after; pop; finalize");

    assertThat(box.totals().regionCounts()).hasSize(1025).containsEntry("after", 1L);
    assertThat(box.totals().events("unmatched")).isZero();
    assertThat(run.err()).contains("Regions past 1,024 levels");
  }

  @Test
  void liveBytesAreNeverNegative() {
    String space = "S".repeat(63);
    box.profile(
        """
        init; free @ unknown 0x99 500; alloc @ null 0 800; free @ null 0 800; alloc @ empty 0x10 0
        alloc @ a 0x20 100; free @ renamed 0x20 999; free @ a 0x20 100
        alloc @ b 0x30 30; alloc @ b-again 0x30 40; finalize
        """
            .replace("@", space));
    JsonNode memory = box.totals().only("memory");

    assertThat(text(memory, "space")).isEqualTo(space);
    assertThat(Stream.of("peak_bytes", "live_bytes", "unknown_frees").map(f -> number(memory, f)))
        .containsExactly(100L, 40L, 2L);
  }

  @ParameterizedTest
  @CsvSource({
    "init; kernel k; finalize; kernel k; push r; alloc Host a 1 1; finalize; thread; kernel k; done; join, finished",
    "init; kernel k, aborted",
    "kernel k; init; init; finalize, finished",
    "init; close-all; sleep 300; kernel k; finalize, finished",
    "init; fork; done; wait; kernel k; finalize, finished",
    "init; raw-fork; kernel k; finalize, finished",
    "init; kernel k; exec true, aborted"
  })
  void anOddLifeCycleStillReports(String script, String state) {
    Sandbox.Outcome run = box.profile(script);

    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 1L));
    assertThat(box.totals().state()).isEqualTo(state);
    assertThat(run.reportHeadings()).hasSize(1);
  }

  @Test
  void finalizeWhileOtherThreadsLaunchIsSafe() {
    box.profile("init; thread; repeat 3000000; kernel k; done; done; sleep 20; finalize; join");

    assertThat(box.totals().counts().get("k")).isPositive();
  }

  @Test
  void aForkedChildIsAProcessOfItsOwn() {
    box.profile(
        "init; kernel both; fork; kernel both; kernel child; finalize; done; wait; finalize");

    assertThat(box.totals().list("processes")).hasSize(2);
    assertThat(box.totals().counts()).isEqualTo(Map.of("both", 2L, "child", 1L));
  }

  @Test
  void aKillInsideAKernelLosesNothing() {
    String script =
        "init; alloc Host grid 0x10 4096; alloc Host halo 0x20 64; push solve; push cg;"
            + "repeat 1500000; kernel k; done; for doomed 0; tell; raise 9";
    Sandbox.Outcome run = box.shell("kymo run --summary s.json -- " + box.app(script));
    Totals totals = box.totals();

    assertThat(run.status()).isEqualTo(137);
    assertThat(totals.state()).isEqualTo("aborted");
    assertThat(totals.open()).containsExactly("region solve", "region cg", "for doomed");
    assertThat(totals.counts()).isEqualTo(Map.of("k", 1_500_000L));
    assertThat(totals.events("received")).isEqualTo(run.told("emitted"));
    assertThat(run.err())
        .contains("solve (region) > cg (region) > doomed (for)")
        .contains("largest live Views in Host: grid (4.00 KiB), halo (64 B)");
    box.awaitNothingLeft();
  }
}
