package io.kymo.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Other Kokkos tools beside Kymo. */
class ToolsIT {
  private static final String WORK =
      """
      init; meta a b; push r; for outer 0; reduce inner 1; end 0; end-reduce 1; scan s 2; end-scan 2
      fence f 3; end-fence 3; create one 0; create two 1; start 0; start 1; stop 0; stop 1; destroy 0
      mark m; alloc Host v 64 8; copy Host a Host b 8; end-copy; free Host v 64 8; sync v 64 1
      modify v 64 0; pop; tell; finalize""";

  @RegisterExtension final Sandbox box = new Sandbox();

  @BeforeEach
  void copySpies() {
    box.shell("for name in a b calm tuner tuner2; do cp \"${DRIVER%/*}/libspy.so\" $name.so; done")
        .succeeded();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "kymo run --tool a.so --tool ./b.so --",
        "KOKKOS_PROFILE_LIBRARY=./b.so kymo run --tool a.so --",
        "KOKKOS_TOOLS_LIBS=\"./a.so;$CONNECTOR;./b.so\" kymo run --",
        "KOKKOS_TOOLS_LIBS=\"$CONNECTOR;./a.so;./b.so\"",
        "KOKKOS_TOOLS_LIBS=\"$CONNECTOR;./a.so\" KYMO_TOOL='./a.so;./b.so'",
        "KOKKOS_TOOLS_LIBS=$CONNECTOR KOKKOS_TOOLS_ARGS='--tool a.so --tool=b.so -x theirs'",
        "echo 'tool = [\"a.so\", \"b.so\"]' >k.toml; KOKKOS_TOOLS_LIBS=$CONNECTOR KYMO_CONFIG=k.toml"
      })
  void eachGetsEveryCallbackWithItsOwnIdsAndKokkossFences(String attach) {
    Sandbox.Outcome run =
        box.shell("export KYMO_SUMMARY=s.json; " + attach + " " + box.app(WORK)).succeeded();

    long calls = run.told("emitted");
    assertThat(run.out())
        .contains(
            "a.so: sequence 1 calls " + calls + " wrong 0 open 0 seen 1",
            "b.so: sequence 2 calls " + calls + " wrong 0 open 0 seen 1");
    assertThat(run.told("fences")).isEqualTo(8);
    assertThat(box.totals().counts()).isEqualTo(Map.of("outer", 1L, "inner", 1L, "s", 1L));
    assertThat(box.totals().list("sections")).hasSize(2);
    assertThat(Totals.text(box.totals().only("fences"), "name")).isEqualTo("f");
    assertThat(box.totals().events("unmatched")).isZero();
  }

  @Test
  void oneThatAsksForNoFencesGetsNoneAndSeesNoneOfKymos() {
    assertThat(box.profile("--tool calm.so", WORK).told("fences")).isZero();

    Sandbox.Outcome run =
        box.profile("--tool calm.so --timing fence", "init; gpu g 5; tell; finalize");
    assertThat(run.told("fences")).isEqualTo(2);
    assertThat(run.out()).contains("seen 0");
  }

  @Test
  void kymosOwnArgumentsAreKeptFromOtherTools() {
    String arguments = "KOKKOS_TOOLS_ARGS='-t 5 --summary s.json timer 0.1 --tool b.so --theirs' ";
    Sandbox.Outcome run =
        box.shell(arguments + "kymo run --tool a.so -- " + box.app(WORK)).succeeded();

    assertThat(run.out())
        .contains("a.so is given: -t 5 0.1 --theirs.", "b.so is given: -t 5 0.1 --theirs.");
    assertThat(run.err()).doesNotContain("kymo: ");
    assertThat(box.totals().counts()).hasSize(3);
  }

  @Test
  void idsStayApartOverThreadsLongKernelsAndMadeUpEnds() {
    String thread = "thread; repeat 50000; kernel k; done; done; ";
    Sandbox.Outcome run =
        box.profile(
            "--tool calm.so",
            "init; for long 0; " + thread.repeat(3) + "join; end 0; end 0; end-id 12345; finalize");

    assertThat(run.out()).contains("calls 300002 wrong 0 open 0");
    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 150_000L, "long", 1L));
    assertThat(box.totals().events("unmatched")).isEqualTo(2);
  }

  @Test
  void tuningIsOfferedToKokkosOnlyIfAToolTunes() {
    String script = "init; tune; finalize";
    assertThat(box.profile("--tool a.so", script).out()).contains("tuners 0 answer 7");

    Sandbox.Outcome run = box.profile("--tool tuner.so --tool tuner2.so", script);
    assertThat(run.out()).contains("tuners 1 answer 42");
    assertThat(run.err()).contains("tuner2.so cannot tune: another tool does already");
  }

  @Test
  void aToolThatCannotBeLoadedCostsTheJobNothing() {
    box.write("text.so", "no library");
    assertThat(box.profile("--tool text.so --tool libm.so.6", WORK).err())
        .contains("cannot load the tool", "libm.so.6 is no Kokkos tool");
    assertThat(box.totals().counts()).hasSize(3);
    assertThat(box.shell("kymo run --tool no/such.so -- true").status()).isEqualTo(2);
  }

  private String onRealKokkos(String attach) {
    String tools = System.getenv("KOKKOS_TOOLS_DIR");
    assumeTrue(
        tools != null, "KOKKOS_TOOLS_DIR does not name a folder with kokkos-tools' libraries");
    Solver.assumeKokkos();
    return box.shell("T='" + tools + "'; " + attach + " " + Solver.serial(box)).succeeded().out();
  }

  @Test
  void twoOfKokkosToolsCountWhatKymoCounts() {
    String out =
        onRealKokkos(
            "KOKKOS_TOOLS_TIMER_JSON=1 kymo run --summary s.json --tool $T/libkp_kernel_timer.so --tool $T/libkp_space_time_stack.so --");
    long steps = box.totals().counts().get("step and measure");

    assertThat(out).containsPattern(" " + steps + " step and measure \\[reduce]");
    assertThat(box.shell("cat ./*-*.json").out())
        .containsPattern("\"step and measure\",\\s+\"call-count\" *: " + steps + ",");
  }

  @Test
  void kymoWorksAfterTheKernelFilterAndBeforeIt() {
    box.write("names", "assemble");
    String filter = "KOKKOSP_KERNEL_FILTER=names KYMO_SUMMARY=s.json ";
    onRealKokkos(filter + "KOKKOS_PROFILE_LIBRARY=\"$T/libkp_kernel_filter.so;$CONNECTOR\"");
    assertThat(box.totals().counts()).isEqualTo(Map.of("assemble", 1L));

    String out = onRealKokkos(filter + "kymo run --tool $T/libkp_kernel_filter.so --tool a.so --");
    assertThat(box.totals().counts()).containsKeys("assemble", "step and measure");
    assertThat(out).containsOnlyOnce("a.so: sequence 2 calls 2 wrong 0");
  }

  @Test
  void theStaticLibraryLinksBesideAnotherToolAndItsOwnNames() {
    box.write(
        "main.c",
        """
        #include <kymo.h>
        #include <stdint.h>
        int say, ring;
        void kokkosp_finalize_library(void) {}
        void kokkosp_profile_event(const char *);
        int main(void) {
          kymo_event_set set = kymo_bundle_activate("kymo,nobody", "timer,events=e.jsonl");
          kokkosp_profile_event("weak");
          set.callbacks[1]();
          return 0;
        }
        """);
    Sandbox.Outcome run =
        box.shell(
                "cc -std=c99 -Wall -Wextra -Werror -I%s/include main.c %<s/lib/libkymo.a -pthread -ldl && ./a.out"
                    .formatted(Sandbox.HOME))
            .succeeded();

    assertThat(run.err()).contains("the bundle has no tool named nobody. It has: kymo");
    assertThat(box.read("e.jsonl")).contains("\"name\":\"weak\"", "\"state\":\"finished\"");
  }
}
