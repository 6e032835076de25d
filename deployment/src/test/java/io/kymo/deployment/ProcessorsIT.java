package io.kymo.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The user's own processors and sinks, from the command line. */
class ProcessorsIT {
  static final String SLOW =
      Path.of("../examples/processors/SlowKernels.java").toAbsolutePath().toString();
  static final String THREE_SLOW =
      "init; repeat 3; for nap 0; sleep 30; end 0; kernel quick; done; finalize";

  /** Several times what a ring holds. */
  private static final String FLOOD =
      "init; repeat 4000000; kernel k; done; finalize; touch finalized";

  @RegisterExtension final Sandbox box = new Sandbox();

  /** Saves NAME.java, and returns the option that attaches it. */
  private String source(String name, String contract, String members) {
    box.write(
        name + ".java",
        """
        import io.kymo.events.*; import io.kymo.processors.*; import io.kymo.sinks.*;
        import java.util.*; import java.util.concurrent.locks.*; import reactor.core.publisher.*;
        class %s implements %s {
        %s
        }
        """
            .formatted(name, contract, members));
    return " --processor " + name + ".java";
  }

  private String processor(String name, String chain) {
    return source(
        name,
        "Processor",
        "public Flux<? extends Event> process(Flux<Batch> in) { return in" + chain + "; }");
  }

  @Test
  void resultsReachEveryOutputAndAReplayCountsThemOnce() {
    String slow = "--processor '" + SLOW + "(over=20ms)'";
    Sandbox.Outcome run = box.profile(slow + " --record r.kymo --events e.jsonl", THREE_SLOW);

    assertThat(run.err())
        .containsPattern("SlowKernels: 3 results\n +at +duration +name\n.* ms +nap\n");
    assertThat(box.totals().only("results").at("/latest/2/fields/name").stringValue())
        .isEqualTo("nap");
    assertThat(box.events("e.jsonl"))
        .filteredOn(e -> Totals.text(e, "type").equals("result"))
        .hasSize(3);
    EventSchema.assertValid(box.events("e.jsonl"));
    for (String source :
        List.of("r.kymo", "e.jsonl", "s.json", "r.kymo " + slow, "e.jsonl " + slow)) {
      box.shell("kymo report --summary again.json " + source).succeeded();
      assertThat(box.read("again.json")).as(source).isEqualTo(box.read("s.json"));
    }
    assertThat(box.shell("kymo report s.json " + slow).err())
        .contains("a summary holds totals only");
  }

  @Test
  void aLaterFileUsesAnEarlierOnesTypeAndItsPrintsAreShown() {
    String later =
        processor(
            "Later",
            ".flatMapIterable(b -> b.ofType(SlowKernels.Slow.class)).doOnNext(s -> System.out.println(\"saw \\033\" + s.name())).thenMany(Flux.empty())");
    Sandbox.Outcome run = box.profile("--processor '" + SLOW + "(over=20ms)'" + later, THREE_SLOW);

    assertThat(run.err())
        .contains("Printed by your processors and sinks\n" + "  saw  nap\n".repeat(3));
    assertThat(run.out()).isEmpty();
  }

  @Test
  void aFilterOfTheUsersRunsBeforeTheTimer() {
    box.profile(
        source(
            "NoNaps",
            "Processor",
            """
            public Batch select(Batch b) { return b.filter(e -> !(e instanceof Kernel k && k.name().equals("nap"))); }
            public Flux<Event> process(Flux<Batch> in) { return Flux.empty(); }"""),
        THREE_SLOW);

    assertThat(box.totals().counts()).isEqualTo(Map.of("quick", 3L));
  }

  @Test
  void thoseThatThrowOrHangAreDetachedAndTheTotalsStayExact() {
    String options =
        processor("Throws", ".skip(3).map(b -> { throw new IllegalStateException(\"oops\"); })")
            + processor(
                "Hangs",
                ".skip(3).map(b -> { while (true) { Thread.interrupted(); LockSupport.park(); } })")
            + processor("Echoes", ".flatMapIterable(Batch::events)")
            + source(
                "Drops",
                "Processor",
                "public Batch select(Batch b) { return b.filter(e -> false); } public Flux<Event> process(Flux<Batch> in) { return Flux.empty(); }")
            + source(
                "Stuck",
                "Sink",
                "public Mono<Void> consume(Flux<Batch> in) { return Mono.never(); }");
    Sandbox.Outcome run = box.profile(options, FLOOD);

    assertThat(run.err())
        .contains(
            "Processor Throws failed and was detached: java.lang.IllegalStateException: oops, at Throws.java:4",
            "Processor Hangs failed and was detached: it hung for 10 s, at Hangs.java:4",
            "it returned a ProcessStarted, which would be counted twice",
            "select may remove only kernels",
            "Stuck failed: it hung for 10 s");
    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 4_000_000L));
    assertThat(box.totals().events("dropped")).isZero();
  }

  private String counter(String whenBatch) {
    return processor(
        "Count",
        ".doOnNext(b -> { "
            + whenBatch
            + " }).reduce(new Object[] {null, 0L}, (sum, b) -> new Object[] {b.process(), (long) sum[1] + b.kernelCount()})"
            + ".map(sum -> new Result.Plain((ProcessInfo) sum[0], 0, name(), Map.of(\"kernels\", sum[1]))).flux()");
  }

  private void assertAllWereCounted() {
    assertThat(box.totals().only("results").at("/latest/0/fields/kernels").longValue())
        .isEqualTo(4_000_000);
  }

  @Test
  void aSlowOneSeesEverythingAndIsNamed() {
    Sandbox.Outcome run = box.profile(counter("LockSupport.parkNanos(700L * b.size());"), FLOOD);

    assertAllWereCounted();
    assertThat(run.err())
        .contains("! Count held the application up", "(delivery=spooled)")
        .containsPattern("waited .* for Count");
  }

  @Test
  void aSpooledOneMayStartWhenTheApplicationHasEnded() {
    String count =
        counter(
            "while (!new java.io.File(\"finalized\").exists()) LockSupport.parkNanos(1000000);");
    Sandbox.Outcome run = box.profile(count + "'(delivery=spooled)'", FLOOD);

    assertAllWereCounted();
    assertThat(run.err()).doesNotContain("held the application up", "detached");
  }

  @Test
  void aSignalEndsTheWaitForOneThatIsBehind() {
    String slow = counter("LockSupport.parkNanos(1_500_000_000);") + "'(delivery=spooled)'";
    Sandbox.Running run =
        box.start("exec 2>err kymo run --summary s.json" + slow + " -- " + box.app(FLOOD));
    Sandbox.await("the wait", () -> box.exists("err") && box.read("err").contains("to catch up"));
    run.process().toHandle().destroy();

    run.finish().succeeded();
    assertThat(box.read("err")).contains("Count failed and was detached: it was still behind");
    assertThat(box.totals().counts()).isEqualTo(Map.of("k", 4_000_000L));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Bad.java | Bad.java:4: error: cannot find symbol",
        "Missing.java | Missing.java: no such file",
        "Plain.java | no outermost class that implements Processor or Sink",
        "SLOW(ovre=1s) | unknown setting 'ovre'. Did you mean over?",
        "SLOW(over=5) | over: '5' is not a time",
        "SLOW(delivery=spoled) | Did you mean spooled?",
        "SLOW(over=1s | a parenthesis has no partner",
        "nobody | unknown processor or sink 'nobody'",
        "text.jar | cannot read"
      })
  void aMistakeStopsTheRunBeforeItsCommand(String given, String message) {
    processor("Bad", ".nonsense()");
    source("Plain", "Cloneable", "");
    box.write("text.jar", "no jar");
    Sandbox.Outcome run =
        box.shell("kymo run --processor '" + given.replace("SLOW", SLOW) + "' -- touch ran");

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).containsIgnoringCase(message);
    assertThat(box.exists("ran")).isFalse();
  }

  @Test
  void aJobThatRunsAlreadyKeepsItsOtherOptions() {
    processor("Bad", ".nonsense()");
    Sandbox.Outcome run =
        box.shell(
                "KYMO_PROCESSOR=Bad.java KYMO_SUMMARY=s.json KOKKOS_TOOLS_LIBS=$CONNECTOR "
                    + box.app(THREE_SLOW))
            .succeeded();

    assertThat(run.err())
        .contains("No processor or sink of yours was attached", "Bad.java:4: error");
    assertThat(box.totals().counts()).containsEntry("nap", 3L);
  }

  @Test
  void oneFileIsAttachedTwiceUnderTwoNames() {
    assertThat(
            box.profile(
                    "--processor '%s(over=20ms),%<s(over=0ns,as=All)'".formatted(SLOW), THREE_SLOW)
                .err())
        .contains("SlowKernels: 3 results")
        .containsPattern("All: [3-6] results");
  }

  @Test
  void aFileFromWindowsCompilesUnderAnyName() throws IOException {
    box.write("my slow (2).java", "\uFEFF" + Files.readString(Path.of(SLOW)).replace("\n", "\r\n"));

    assertThat(box.profile("--processor 'my slow (2).java(over=20ms)'", THREE_SLOW).err())
        .contains("SlowKernels: 3 results");
  }
}
