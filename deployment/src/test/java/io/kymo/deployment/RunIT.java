package io.kymo.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The three ways to attach, and what kymo run passes through. */
class RunIT {
  private static final String ONE_KERNEL = "init; kernel k; finalize";

  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void streamsDescriptorsAndStatusPassThrough() {
    Sandbox.Outcome run =
        box.shell(
            "f() { echo function; }; export -f f; echo in | kymo run -- bash -c 'cat; f; echo extra >&7; exit 42' 7>&1");

    assertThat(run.status()).isEqualTo(42);
    assertThat(run.out()).isEqualTo("in\nfunction\nextra\n");
    assertThat(run.err()).contains("no Kokkos process attached", "Kokkos_ENABLE_LIBDL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "HUP", "USR1", "USR2"})
  void aSignalReachesTheCommand(String signal) {
    Sandbox.Running run =
        box.start(
            "exec kymo run -- bash -c 'trap \"exit 9\" "
                + signal
                + "; touch ready; while :; do sleep 0.05; done'");
    box.awaitFile("ready");
    box.shell("kill -" + signal + " " + run.process().pid());

    assertThat(run.finish().status()).isEqualTo(9);
  }

  @Test
  void aSignalToTheWholeGroupArrivesOnce() {
    Sandbox.Running run =
        box.start("exec setsid kymo run " + box.app("touch ready; await go; tell"));
    box.awaitFile("ready");
    box.shell("sleep 0.2; kill -RTMIN -- -" + run.process().pid() + "; sleep 0.5; touch go")
        .succeeded();

    assertThat(run.finish().succeeded().told("signals")).isEqualTo(1);
  }

  @Test
  void aSignalEndsTheWaitForAReportThatIsStuck() {
    Sandbox.Running run =
        box.start(
            "mkfifo unread; exec kymo run --csv unread -- "
                + box.app(ONE_KERNEL + "; touch done; exit 5"));
    box.awaitFile("done");
    Sandbox.await("the command's end", () -> run.process().children().findAny().isEmpty());
    run.process().toHandle().destroy();

    assertThat(run.finish()).isEqualTo(new Sandbox.Outcome(5, "", ""));
  }

  @Test
  void aRunWithNoProcessLeavesEarlierFiles() {
    box.shell("echo earlier | tee r > s; kymo run --record r --summary s -- ./typo");

    assertThat(box.read("r") + box.read("s")).isEqualTo("earlier\nearlier\n");
  }

  @Test
  void anInnerRunWithOptionsLeavesTheOuterOnesFiles() {
    String app = box.app(ONE_KERNEL);
    box.shell(
            "kymo run --record r.kymo -- sh -c '"
                + app
                + "; kymo run --csv c -- "
                + app
                + "; "
                + app
                + "'")
        .succeeded();

    assertThat(box.shell("kymo report r.kymo").succeeded().out())
        .contains("2 processes")
        .doesNotContain("!");
  }

  @Test
  void ignoredAndBlockedSignalsAreAsWithoutKymo() {
    String probe = "grep -E 'Sig(Ign|Blk)' /proc/self/status";

    assertThat(box.shell("trap '' USR1; kymo run -- " + probe).out())
        .isEqualTo(box.shell("trap '' USR1; " + probe).out());
  }

  @Test
  void kokkosTwoVariablesAreEqual() {
    Sandbox.Outcome run =
        box.shell(
            "KOKKOS_PROFILE_LIBRARY=other.so kymo run printenv KOKKOS_TOOLS_LIBS KOKKOS_PROFILE_LIBRARY");

    assertThat(run.out().lines()).hasSize(2).containsOnly(Sandbox.CONNECTOR + ";other.so");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "kymo run --sumary s -- touch ran | 2 | Did you mean --summary?",
        "kymo run --overflow maybe -- touch ran | 2 | --overflow",
        "KYMO_OVERFLOW=maybe kymo run -- touch ran | 2 | KYMO_OVERFLOW",
        "kymo run --filter-name [ -- touch ran | 2 | is not a regular expression",
        "kymo run --csv no/t.csv -- touch ran | 2 | there is no folder",
        "kymo run --csv f --summary f -- touch ran | 2 | two options name it",
        "kymo run --events /dev/stdout -- touch ran | 2 | shares no descriptor",
        "kymo run --summary s touch ran | 2 | no command after --",
        "kymo run -- ./missing | 127 | cannot run ./missing"
      })
  void aMistakeStopsTheRunBeforeItStarts(String commandLine, int status, String message) {
    Sandbox.Outcome run = box.shell(commandLine);

    assertThat(run.status()).isEqualTo(status);
    assertThat(run.err()).contains(message);
    assertThat(box.exists("ran")).isFalse();
    box.awaitNothingLeft();
  }

  @Test
  void withoutJavaTheCommandStillRuns() {
    Sandbox.Outcome run = box.shell("JAVA_HOME=/nowhere kymo run -- echo ran").succeeded();

    assertThat(run.out()).isEqualTo("ran\n");
    assertThat(run.err()).contains("not profiling", "Kymo needs Java 17");
    box.awaitNothingLeft();
  }

  @Test
  void theVariableAloneStartsACollectorThatTheJobCannotSee() {
    Sandbox.Running running =
        box.start(
            "KYMO_SUMMARY=$'r\\303\\251.json' LANG=C KOKKOS_TOOLS_LIBS=$(kymo connector) "
                + box.app("init; kernel k; touch ready; await go; wait; finalize; tell")
                + " 9>held && cp r*.json s.json");
    box.awaitFile("ready");
    Sandbox.await("the collector", () -> !box.collectors().isEmpty());
    String descriptors = box.shell("ls -l /proc/" + box.collectors().get(0).pid() + "/fd").out();
    box.write("go", "");
    Sandbox.Outcome run = running.finish().succeeded();

    assertThat(descriptors).contains("/dev/null").doesNotContain("held");
    assertThat(run.out()).startsWith("waited none");
    assertThat(run.told("sigchld")).isZero();
    assertThat(run.reportHeadings()).hasSize(1);
    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 1L));
    box.awaitNothingLeft();
  }

  @Test
  void aReportThatNobodyIsLeftToPrintIsSaved() {
    box.shell("KOKKOS_TOOLS_LIBS=$CONNECTOR " + box.app("init; for doomed 0; raise 9"));
    Sandbox.await(
        "the report", () -> box.shell("cat state/kymo/*.txt").out().contains("doomed (for)"));
    box.awaitNothingLeft();
  }

  @Test
  void aScriptsProgramsShareOneReport() {
    String app = box.app(ONE_KERNEL);
    Sandbox.Outcome run =
        box.shell("kymo run --summary s.json -- sh -c 'cd /; " + app + "; kymo run " + app + "'")
            .succeeded();

    assertThat(run.reportHeadings()).singleElement().asString().contains("2 processes");
    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 2L));
  }

  @Test
  void aStandingCollectorKeepsJobsApart() {
    Sandbox.Running standing = box.start("exec kymo collect --summary c.json 2>log");
    Sandbox.await(
        "kymo collect", () -> box.exists("log") && box.read("log").contains("collecting"));
    String meet = "init; kernel ME; touch ME; await go; finalize";
    Sandbox.Running first =
        box.start("KOKKOS_TOOLS_LIBS=$CONNECTOR " + box.app(meet.replace("ME", "a")));
    Sandbox.Running second = box.start("kymo run " + box.app(meet.replace("ME", "b")));
    box.awaitFile("a");
    box.awaitFile("b");
    assertThat(box.collectors()).as("self-started").isEmpty();
    box.write("go", "");

    assertThat(first.finish().succeeded().err()).contains("for   a\n").doesNotContain("for   b\n");
    assertThat(second.finish().succeeded().err()).contains("for   b\n").doesNotContain("for   a\n");
    assertThat(box.shell("kymo collect").err()).contains("already running");
    box.profile(ONE_KERNEL); // has options, so a collector of its own
    standing.process().destroy();
    assertThat(standing.process().onExit().join().exitValue()).isZero();
    assertThat(box.shell("ls c.*.json").out().lines().map(file -> box.totals(file).counts()))
        .containsExactlyInAnyOrder(Map.of("a", 1L), Map.of("b", 1L));
    box.awaitNothingLeft();
  }

  @Test
  void theDemoDoesRealWorkAndSaysWhatItIs() {
    Sandbox.Outcome run = box.shell("kymo demo --summary s.json").succeeded();

    assertThat(run.out()).contains("only stands in for Kokkos");
    assertThat(box.totals().counts().get("update solution")).isEqualTo(run.told("took"));
    assertThat(run.err()).contains("Where the time went");
  }
}
