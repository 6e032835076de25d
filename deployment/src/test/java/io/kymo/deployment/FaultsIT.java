package io.kymo.deployment;

import static io.kymo.deployment.Totals.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kymo.emitter.Collector;
import io.kymo.emitter.Job;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.test.StepVerifier;

/** A full ring, a lost collector and a hostile machine cost the job nothing but counted drops. */
class FaultsIT {
  /** Two rings' worth of kernels. */
  private static final String FLOOD = "repeat 2000000; kernel flood; done;";

  @RegisterExtension final Sandbox box = new Sandbox();

  private Sandbox.Running startPaused(String options, String before, String after) {
    String script = "init;" + before + "; touch ready; await go;" + after + "; tell; finalize";
    Sandbox.Running run =
        box.start("kymo run --summary s.json " + options + " -- " + box.app(script));
    box.awaitFile("ready");
    return run;
  }

  /** Waits until the collector has read all that is in the ring, as its checkpoint shows. */
  private void awaitCheckpoint(long callbacks) {
    Sandbox.await(
        "a checkpoint",
        () ->
            box.exists("s.json")
                && box.totals().events("received") + box.totals().events("dropped") >= callbacks);
  }

  @Test
  void afterAGapTotalsAreRightAgain() {
    Sandbox.Running running =
        startPaused(
            "--overflow drop",
            "push kept; push popped; alloc Host early 0x10 64; for straddler 1",
            FLOOD
                + "pop; push unsent; kernel new; free Host early 0x10 64; alloc Host late 0x20 8;"
                + "touch flooded; await resume; end 1;"
                + "repeat 10; push step; kernel new; pop; done; pop; pop");
    box.signalCollectors("STOP");
    box.write("go", "");
    box.awaitFile("flooded");
    box.signalCollectors("CONT");
    awaitCheckpoint(4_000_000);
    box.write("resume", "");
    Sandbox.Outcome run = running.finish().succeeded();
    Totals totals = box.totals();

    assertThat(totals.events("dropped")).isGreaterThan(1_000_000);
    assertThat(totals.events("received") + totals.events("dropped")).isEqualTo(run.told("emitted"));
    assertThat(totals.events("unmatched") + totals.events("blocked_ns")).isZero();
    assertThat(totals.counts()).containsEntry("new", 10L).containsEntry("straddler", 1L);
    assertThat(totals.regionCounts())
        .isEqualTo(Map.of("kept", 1L, "kept/unsent", 1L, "kept/unsent/step", 10L));
    assertThat(totals.region("kept").has("incomplete")).isTrue();
    assertThat(totals.kernel("straddler").has("incomplete")).isTrue();
    assertThat(totals.region("kept/unsent/step").has("incomplete")).isFalse();
    assertThat(number(totals.only("memory"), "live_bytes")).isEqualTo(8);
    assertThat(totals.open()).isEmpty();
    assertThat(run.err()).contains("were dropped", "[incomplete]");
  }

  @Test
  void workThatEndedInALastGapIsNotCalledUnfinished() {
    Sandbox.Running running =
        startPaused("--overflow drop", "push solve", FLOOD + "pop; touch flooded; await resume");
    box.signalCollectors("STOP");
    box.write("go", "");
    box.awaitFile("flooded");
    box.signalCollectors("CONT");
    box.write("resume", "");

    assertThat(running.finish().succeeded().err()).contains("were dropped");
    assertThat(box.totals().open()).isEmpty();
  }

  @Test
  void ranksLeaveRoomInASmallSharedMemory() {
    assumeTrue(
        box.shell("unshare -rm true").status() == 0, "mounting a tmpfs needs user namespaces");
    String app = box.app("init; kernel k; sleep 500; finalize");
    Sandbox.Outcome run =
        box.shell(
                "unshare -rm sh -c 'mount -t tmpfs -o size=64m none $KYMO_SHM && kymo run -- sh -c \"for i in 1 2 3 4 5; do "
                    + app.replace("\"", "")
                    + " & sleep 0.05; done; wait\"'")
            .succeeded();

    assertThat(run.err()).contains("using a ring of 4 MiB", "5 processes", "10 callbacks received");
  }

  @Test
  void aStoppedCollectorIsWaitedForOnce() {
    Sandbox.Running running =
        startPaused("", "kernel k", FLOOD + FLOOD + "touch flooded; await resume");
    awaitCheckpoint(2); // a stop in the middle of a sink would be blamed on that sink
    box.signalCollectors("STOP");
    box.write("go", "");
    box.awaitFile("flooded");
    box.signalCollectors("CONT");
    box.write("resume", "");
    Sandbox.Outcome run = running.finish().succeeded();
    Totals totals = box.totals();

    assertThat(totals.events("dropped")).isPositive();
    assertThat(totals.events("received") + totals.events("dropped")).isEqualTo(run.told("emitted"));
    assertThat(totals.events("blocked_ns")).as("the promise").isBetween(1L, 10_000_000_000L);
    assertThat(run.err()).contains("for the collector");
  }

  @Test
  void aCollectorThatNeverResumesDoesNotHoldTheExit() {
    Sandbox.Running running = startPaused("", "kernel k", FLOOD);
    box.signalCollectors("STOP");
    box.write("go", "");

    assertThat(running.finish().succeeded().err())
        .contains("the collector does not answer")
        .containsPattern("\\d+ callbacks of process \\d+ were dropped");
  }

  @Test
  void aKilledCollectorsSuccessorAccountsForEveryCallback() {
    Sandbox.Running running =
        startPaused("", "push r; kernel flood; kernel k", "sleep 60;" + FLOOD + "pop");
    awaitCheckpoint(5);
    box.signalCollectors("KILL");
    box.write("go", "");
    Sandbox.Outcome run = running.finish().succeeded();
    Totals rest = box.totals("s.2.json");

    assertThat(box.totals().state()).isEqualTo("running");
    assertThat(box.totals().counts()).isEqualTo(Map.of("flood", 1L, "k", 1L));
    assertThat(rest.counts().get("flood")).isGreaterThan(1_000_000);
    assertThat(rest.events("received") + rest.events("dropped")).isEqualTo(run.told("emitted"));
    assertThat(run.err()).contains("A collector died during the run");
    box.awaitNothingLeft();
  }

  @Test
  void theNextJobReportsAndRemovesWhatADeadJobLeft() {
    Sandbox.Running running =
        startPaused("", "kernel k", "sleep 60; for doomed 0; touch inside; sleep 60000");
    box.signalCollectors("KILL");
    box.write("go", "");
    box.awaitFile("inside");
    List<ProcessHandle> job =
        Stream.concat(running.process().descendants(), Stream.of(running.process().toHandle()))
            .toList();
    running.process().toHandle().destroyForcibly();
    Sandbox.await(
        "the job's death", () -> job.stream().allMatch(p -> p.info().command().isEmpty()));

    assertThat(box.profile("init; kernel next; finalize").err()).doesNotContain("doomed");
    box.awaitNothingLeft();
    assertThat(box.shell("cat state/kymo/*.txt").out())
        .contains("was killed or crashed", "doomed (for)");
  }

  @Test
  void aJobWithNoOptionsThatDiesWithItsCollectorLeavesACheckpoint() {
    Sandbox.Running running =
        box.start(
            "KOKKOS_TOOLS_LIBS=$CONNECTOR exec "
                + box.app("init; kernel k; for cut 0; sleep 60000"));
    Sandbox.await("a checkpoint", () -> box.shell("cat state/kymo/*.json").out().contains("cut"));
    box.signalCollectors("KILL");
    running.process().destroyForcibly();

    assertThat(box.shell("kymo report state/kymo").succeeded().out())
        .contains("cut (for)", "for   k\n");
  }

  @Test
  void aTimeLimitThatEndsEverythingStillReports() {
    Sandbox.Running running = startPaused("--record r.kymo", "kernel k; for cut 0", "end 0");
    box.signalCollectors("TERM");
    running.process().toHandle().destroy();
    Sandbox.Outcome run = running.finish();

    assertThat(run.status()).isEqualTo(143);
    assertThat(run.reportHeadings()).hasSize(1);
    assertThat(box.totals().open()).containsExactly("for cut");
    assertThat(box.shell("kymo report r.kymo").succeeded().out()).contains("cut (for)");
  }

  @Test
  void aJobOutlivesItsTerminatedCollector() {
    Sandbox.Running running = startPaused("", "kernel k", FLOOD);
    box.signalCollectors("TERM");
    Sandbox.await("the collector's end", () -> box.collectors().isEmpty());
    box.write("go", "");
    Sandbox.Outcome run = running.finish().succeeded();

    assertThat(box.totals().state()).isEqualTo("running");
    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 1L));
    assertThat(run.err())
        .contains("ran on after its collector was stopped", "kymo: 4000000 callbacks of process");
  }

  @Test
  void aSlowSinkHoldsTheJobAndIsNamed() {
    String script = "init; repeat 1200000; kernel k; done; finalize";
    Sandbox.Outcome run =
        box.shell(
                "mkfifo pipe; (sleep 2; wc -l) < pipe & kymo run --summary s.json --events pipe -- "
                    + box.app(script)
                    + "; wait")
            .succeeded();

    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 1_200_000L));
    assertThat(Long.parseLong(run.out().strip())).isGreaterThan(1_200_000);
    assertThat(run.err()).containsPattern("waited .* for the events file");
  }

  @Test
  void aFullDiskFailsOneSinkOnly() {
    Sandbox.Outcome run = box.profile("--events /dev/full", "init; kernel k; finalize");

    assertThat(run.err()).contains("the events file failed: cannot write /dev/full: No space left");
    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 1L));
  }

  @Test
  void noRoomInSharedMemoryIsOneLine() {
    assumeTrue(
        box.shell("unshare -rm true").status() == 0, "mounting a tmpfs needs user namespaces");
    Sandbox.Outcome run =
        box.shell(
            "export KOKKOS_TOOLS_LIBS=$CONNECTOR; unshare -rm sh -c 'mount -t tmpfs -o size=1m none $KYMO_SHM && "
                + box.app("init;" + FLOOD + "finalize; exit 7")
                + "'");

    assertThat(run.status()).isEqualTo(7);
    assertThat(run.err().lines()).singleElement().asString().contains("no room in shared memory");
  }

  @ParameterizedTest
  @CsvSource({
    "ulimit -f 100, no room in shared memory",
    "ulimit -f 8000, using a ring of 4 MiB",
    "mkdir -m 777 $KYMO_SHM/kymo-$(id -u), is not a private directory",
    "ln -s $PWD $KYMO_SHM/kymo-$(id -u), is not a private directory",
    "export JAVA_HOME=/nowhere, cannot find /nowhere/bin/java",
    "export KYMO_CSV=/nowhere/t.csv, options were ignored: cannot write /nowhere/t.csv",
    "export JAVA_TOOL_OPTIONS=-XX:+Nonsense, 2 callbacks received",
    "umask 777, 2 callbacks received"
  })
  void aHostileEnvironmentIsExplained(String setUp, String expected) {
    Sandbox.Outcome run =
        box.shell(
            setUp
                + "; KOKKOS_TOOLS_LIBS=$CONNECTOR "
                + box.app("init; kernel k; finalize; exit 7"));

    assertThat(run.status()).isEqualTo(7);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains(expected);
    assertThat(box.shell("find $KYMO_SHM -name '*.ring' -o -name '*.draft'").out()).isEmpty();
  }

  @Test
  void aClosedStderrDoesNotKillTheJob() {
    String app =
        "KOKKOS_TOOLS_LIBS=$CONNECTOR " + box.app("init; kernel k; sleep 100; finalize; exit 7");

    assertThat(box.shell(app + " 2> >(true)").status()).as("a broken pipe").isEqualTo(7);
    assertThat(box.shell(app + " 0<&- 1>&- 2>&-").status()).as("no descriptors").isEqualTo(7);
  }

  @Test
  void theRingIsFreedOnlyOnDemand() throws IOException {
    Collector collector = Collector.standing(box.sharedMemory);
    CompletableFuture<Job> joined = new CompletableFuture<Job>().orTimeout(1, TimeUnit.MINUTES);
    CompletableFuture<Void> ended = collector.jobs().doOnNext(joined::complete).then().toFuture();
    Sandbox.Running running =
        box.start(
            "KOKKOS_TOOLS_LIBS=$CONNECTOR " + box.app("init;" + FLOOD + "touch flooded; finalize"));
    AtomicLong kernels = new AtomicLong();

    StepVerifier.create(
            joined
                .join()
                .batches(Job.Terms.DEFAULT)
                .doOnNext(b -> kernels.addAndGet(b.kernelCount())),
            3)
        .expectNextCount(3)
        .expectNoEvent(Duration.ofSeconds(1))
        .then(() -> assertThat(box.exists("flooded")).isFalse())
        .thenRequest(Long.MAX_VALUE)
        .thenConsumeWhile(batch -> true)
        .verifyComplete();
    joined.join().finish("from a library\n");
    collector.stop();
    ended.join();

    assertThat(kernels).hasValue(2_000_000);
    assertThat(running.finish().succeeded().err()).isEqualTo("from a library\n");
  }
}
