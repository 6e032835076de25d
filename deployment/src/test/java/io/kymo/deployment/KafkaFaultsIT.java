package io.kymo.deployment;

import static io.kymo.deployment.Totals.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Brokers, collectors and aggregators that die or are absent. */
class KafkaFaultsIT extends KafkaTestBase {
  private static final String BURST = "repeat 2000; repeat 50; kernel k#; done; done;";

  private Sandbox.Running start(String options, String script) {
    return box.start("kymo run --summary s.json" + kafka + options + " -- " + box.app(script));
  }

  @Test
  void aBrokerKilledAndRestartedMidRunLosesNothing() throws IOException {
    Sandbox.Running run =
        start(
            "",
            "init;"
                + BURST
                + "await killed;"
                + BURST
                + "touch spooled; await back;"
                + BURST
                + "finalize");
    awaitRecords("events", 1000);
    broker.kill();
    box.write("killed", "");
    box.awaitFile("spooled");
    Sandbox.await("the spool", () -> spooledBytes() > 100_000);
    broker.start();
    box.write("back", "");

    assertThat(run.finish().succeeded().err()).doesNotContain("Kafka:", "stay in the spool");
    assertThat(box.totals().counts()).containsEntry("k49", 6000L);
    assertBothTopicsEqualTheLocalReport();
    assertThat(spooledBytes()).isZero();
  }

  @Test
  void withNoBrokerTheJobEndsAsUsualAndFlushSendsIt() throws IOException {
    broker.kill();
    Sandbox.Outcome run = start("", "init;" + BURST + "finalize; exit 5").finish();

    assertThat(run.status()).isEqualTo(5);
    assertThat(run.err())
        .containsSubsequence("Kernels", "waiting for Kafka", "does not answer", "kymo flush");
    broker.start();
    Sandbox.Outcome flush =
        box.shell(run.err().substring(run.err().indexOf("kymo flush"))).succeeded();
    assertThat(flush.err()).contains("events to " + prefix + ".events");
    assertBothTopicsEqualTheLocalReport();
    assertThat(box.shell("find state/kymo/spool -mindepth 2").out()).isEmpty();
  }

  @Test
  void hostsShareOneLimitPastWhichEventsAreShedAndSummariesStayExact() throws IOException {
    broker.kill();
    String app = box.app("init; repeat 10;" + BURST + "sleep 150; done; finalize");
    Sandbox.Outcome run =
        box.shell(
                "export SLURM_JOB_ID=8 SLURM_STEP_ID=0 SLURM_STEP_NUM_NODES=3 SLURM_STEP_NUM_TASKS=3;"
                    + "for n in 0 1 2; do KYMO_HOST=n$n SLURM_PROCID=$n SLURM_NODEID=$n"
                    + " kymo run --summary part.json --kafka-format packed --kafka-spool-limit 2M"
                    + kafka
                    + "-- "
                    + app
                    + " & done; wait;"
                    + "kymo report part.*.json --summary s.json")
            .succeeded();

    assertThat(run.err()).contains("were shed and counted");
    assertThat(spooledBytes()).isBetween(512L << 10, 2L << 20);
    broker.start();
    box.shell("kymo flush" + kafka).succeeded();
    assertThat(box.totals().counts()).containsEntry("k0", 60_000L);
    assertThat(readBack("summaries")).isEqualTo(box.totals());
    Totals events = readBack("events");
    long arrived = events.counts().values().stream().mapToLong(count -> count).sum();
    assertThat(events.events("dropped")).isPositive().isEqualTo(2 * (3_000_000 - arrived));
    assertThat(events.events("received") + events.events("dropped"))
        .isEqualTo(box.totals().events("received"));
  }

  @Test
  void whatACollectorKilledMidSendLeftIsSentByTheNext() {
    Sandbox.Running run = start("--csv whole.csv", "init; repeat 8;" + BURST + "done; finalize");
    box.awaitFile("whole.csv");
    awaitRecords("events", 1000);
    box.signalCollectors("KILL");
    run.finish().succeeded();
    assertThat(spooledBytes()).isPositive();

    Sandbox.Outcome next =
        box.shell("kymo run" + kafka + "-- " + box.app("init; kernel other; finalize")).succeeded();
    assertThat(next.err()).contains("sent from earlier runs' spools");
    assertThat(readBack("summaries").counts()).containsEntry("k0", 16_000L);
    assertThat(readBack("events").list("kernels")).isEqualTo(box.totals().list("kernels"));
    assertThat(spooledBytes()).isZero();
  }

  @Test
  void aCollectorKilledMidRunAndItsSuccessorMakeOneProcess() {
    Sandbox.Running run =
        start(
            "",
            "init; repeat 70; kernel early; done; await killed; repeat 30; kernel late; done; finalize; tell");
    Sandbox.await("the first window", () -> box.shell(kcat("summaries")).out().contains("early"));
    Sandbox.await("the first tick", () -> box.shell(kcat("events")).out().contains("\"tick\""));
    box.awaitFile("s.json");
    box.signalCollectors("KILL");
    box.write("killed", "");
    long emitted = run.finish().succeeded().told("emitted");

    for (String topic : List.of("summaries", "events")) {
      Totals back = readBack(topic);
      assertThat(back.counts()).as(topic).isEqualTo(Map.of("early", 70L, "late", 30L));
      assertThat(back.state()).isEqualTo("finished");
      assertThat(back.events("received") + back.events("dropped")).isEqualTo(emitted);
    }
  }

  /** The newest view of the job; an empty object before the first. */
  private Totals view() {
    List<String> views = box.shell(kcat("jobs")).out().lines().toList();
    return new Totals(
        JsonMapper.shared().readTree(views.isEmpty() ? "{}" : views.get(views.size() - 1)));
  }

  @Test
  void anAggregatorKilledMidJobIsReplacedWithoutLossOrRepeat() {
    String aggregate = "KYMO_JAVA_OPTIONS=-Djava.io.tmpdir=$PWD exec kymo aggregate" + kafka;
    Sandbox.Running first = box.start(aggregate);
    String app =
        box.app(
            "init; push step;" + BURST + "await killed;" + BURST + "kernel last; pop; finalize");
    Sandbox.Running run =
        box.start(
            "export SLURM_JOB_ID=9 SLURM_STEP_ID=0 SLURM_STEP_NUM_NODES=1 SLURM_STEP_NUM_TASKS=4;"
                + "for n in 0 1 2 3; do SLURM_PROCID=$n kymo run --summary s.json --kafka-only summaries"
                + kafka
                + "-- "
                + app
                + " & done; wait");
    Sandbox.await(
        "a running job", () -> view().json().has("kernels") && view().counts().containsKey("k0"));
    assertThat(text(view().json(), "state")).isEqualTo("running");
    first.process().destroyForcibly();
    box.write("killed", "");
    run.finish().succeeded();
    Sandbox.Running second = box.start(aggregate);
    Sandbox.await("the finished job", () -> text(view().json(), "state").equals("finished"));

    Totals view = view();
    for (String table : List.of("kernels", "regions")) {
      List<JsonNode> local = box.totals().list(table);
      local.forEach(row -> ((ObjectNode) row).remove(List.of("p50_ns", "p99_ns")));
      assertThat(view.list(table)).containsExactlyInAnyOrderElementsOf(local);
    }
    assertThat(view.counts()).containsEntry("k0", 16_000L);
    assertThat(view.json().get("events")).isEqualTo(box.totals().json().get("events"));
    ConfigResource jobs = new ConfigResource(ConfigResource.Type.TOPIC, prefix + ".jobs");
    assertThat(
            broker
                .<Config>ask(admin -> admin.describeConfigs(List.of(jobs)).values().get(jobs))
                .get("cleanup.policy")
                .value())
        .isEqualTo("compact");
    second.process().toHandle().destroy();
    second.finish().succeeded();
  }
}
