package io.kymo.deployment;

import static io.kymo.deployment.Totals.number;
import static io.kymo.deployment.Totals.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Sending and reading, with a broker that works. */
class KafkaIT extends KafkaTestBase {
  private static final String WORK =
      "init; meta colour blue; alloc Host v 0x10 64; push solve; repeat 100; repeat 50; kernel k#; done;"
          + " sleep 12; done; mark half; copy Host a Cuda b 8; end-copy; pop; finalize";

  @Test
  void kcatReadsARealKokkosRunWithExactCounts() {
    Solver.assumeKokkos();
    box.shell("kymo run --summary s.json" + kafka + "-- " + Solver.serial(box)).succeeded();
    box.shell(kcat("events") + " > events; " + kcat("summaries") + " > summaries").succeeded();

    assertThat(
            box.events("events").stream()
                .filter(event -> text(event, "type").equals("kernel"))
                .collect(
                    Collectors.groupingBy(event -> text(event, "name"), Collectors.counting())))
        .containsKey("step and measure")
        .isEqualTo(box.totals().counts());
    for (String topic : List.of("events", "summaries")) {
      List<JsonNode> records = box.events(topic);
      EventSchema.assertValid(records);
      assertThat(records)
          .map(record -> number(record, "seq"))
          .isEqualTo(LongStream.range(0, records.size()).boxed().toList());
      assertThat(box.shell(kcat(topic) + " -f '%k %h\\n' | uniq").out())
          .isEqualTo(text(records.get(0), "id") + " kymo-format=json/1\n");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"json", "packed"})
  void eitherTopicGivesTheLocalReportOfSeveralProcesses(String format) {
    String app = box.app(WORK);
    Sandbox.Outcome run =
        box.shell(
                "kymo run --summary s.json --kafka-format %s %s -- bash -c '%s & %3$s; wait'"
                    .formatted(format, kafka, app))
            .succeeded();

    assertThat(box.totals().counts()).containsEntry("k7", 200L);
    assertBothTopicsEqualTheLocalReport();
    assertThat(box.shell(kcat("events") + " -c 1 -f %h").out())
        .contains("kymo-format=" + format + "/1");
    assertThat(run.err()).contains("events to " + prefix + ".events");
    assertThat(spooledBytes()).isZero();
  }

  @Test
  void aSiteCanSendOnlySummariesAndListItsJobs() {
    box.shell(
            "KYMO_KAFKA_ONLY=summaries KYMO_KAFKA=%s KYMO_KAFKA_PREFIX=%s KYMO_SUMMARY=s.json KOKKOS_TOOLS_LIBS=$CONNECTOR %s"
                .formatted(broker.address(), prefix, box.app(WORK)))
        .succeeded();
    box.awaitNothingLeft();

    assertThat(broker.<Set<String>>ask(admin -> admin.listTopics().names()))
        .contains(prefix + ".summaries")
        .doesNotContain(prefix + ".events");
    assertThat(readBack("summaries")).isEqualTo(box.totals());
    assertThat(box.shell("kymo report" + kafka).succeeded().out()).contains(job(), "finished");
    Sandbox.Outcome unknown = box.shell("kymo report --job other" + kafka);
    assertThat(unknown.status()).isOne();
    assertThat(unknown.err()).contains("no process of job other");
  }

  @Test
  void repeatsAreDroppedAndForeignRecordsCounted() {
    box.profile(kafka + "--record r.kymo --kafka-property request.timeout.ms=30000", WORK);
    box.shell("kymo report s.json" + kafka).succeeded();
    String produce = " | kcat -P -b %s -t %s.events".formatted(broker.address(), prefix);
    box.shell("kymo report r.kymo --kafka-format packed" + kafka).succeeded();
    box.shell(kcat("events") + " -c 1000 -K '|' > some; cat some" + produce + " -K '|'")
        .succeeded();
    assertBothTopicsEqualTheLocalReport();

    box.shell("printf '%s\\n' hello '{\"a\":1}' \"$(cut -d'|' -f2 some | head -c 99)\"" + produce)
        .succeeded();
    box.shell("echo x" + produce + " -H kymo-format=packed/1 -H kymo-seq=0").succeeded();
    box.shell("echo x" + produce + " -H kymo-format=json/2").succeeded();
    Totals back = readBack("events");
    assertThat(back.list("kernels")).isEqualTo(box.totals().list("kernels"));
    assertThat(back.only("processes").get("notices").toString())
        .contains("Skipped 5 foreign or damaged records");
  }

  @Test
  void aProcessorsResultsAreInBothTopicsAndItRunsOnOne() {
    String slow = " --processor '" + ProcessorsIT.SLOW + "(over=20ms)'";
    box.profile(kafka + slow, ProcessorsIT.THREE_SLOW);
    assertBothTopicsEqualTheLocalReport();

    assertThat(box.shell("kymo report --job " + job() + kafka + slow).succeeded().out())
        .contains("SlowKernels: 3 results");
  }

  @Test
  void aProgramsOwnStringReachesKafkaFromACollectorThatHadNone() {
    String string = "timer,kafka(broker=%s,prefix=%s)".formatted(broker.address(), prefix);
    box.shell(
            "kymo run --summary s.json -- env KOKKOS_TOOLS_ARGS='" + string + "' " + box.app(WORK))
        .succeeded();

    assertBothTopicsEqualTheLocalReport();
    assertThat(box.shell("kymo doctor" + kafka).out()).contains("has " + prefix + ".summaries");
  }

  @Test
  void aTypedPropertyAddsToThoseOfTheVariable() {
    String command = "kymo run --kafka-property linger.ms=5" + kafka + "-- ";
    assertThat(box.shell("KYMO_KAFKA_PROPERTY=acks=some " + command + "true").err())
        .contains("acks");
    assertThat(box.shell("KYMO_KAFKA_PROPERTY=acks=all " + command + "env").out())
        .contains("KYMO_KAFKA_PROPERTY=acks=all\nlinger.ms=5\n");
  }

  @Test
  void aProcessIsSeenToEndWhileItsJobGoesOn() {
    String script = box.app(WORK) + "; " + box.app("await seen");
    Sandbox.Running run = box.start("kymo run" + kafka + "-- bash -c '" + script + "'");
    Sandbox.await("its end", () -> box.shell(kcat("summaries")).out().contains("process_ended"));
    box.write("seen", "");
    run.finish().succeeded();
  }

  @Test
  void aFollowerStartedFirstEndsWithTheJob() {
    Sandbox.Running follower =
        box.start("kymo report --job 77 --follow --summary live.json" + kafka);
    String app = box.app("init; repeat 9; kernel early; done; await seen; kernel late; finalize");
    Sandbox.Running run =
        box.start(
            "SLURM_JOB_ID=77 SLURM_STEP_ID=0 kymo run --summary s.json" + kafka + "-- " + app);
    Sandbox.await(
        "live figures",
        () -> box.exists("live.json") && box.totals("live.json").counts().containsKey("early"));
    assertThat(box.totals("live.json").state()).isEqualTo("running");
    box.write("seen", "");

    run.finish().succeeded();
    assertThat(follower.finish().succeeded().out()).contains("late");
    assertThat(box.totals("live.json")).isEqualTo(box.totals());
  }

  @ParameterizedTest
  @ValueSource(strings = {"json", "packed"})
  void aRecordTooLargeIsNamedOnceAndTheRestArrives(String format) {
    NewTopic small =
        new NewTopic(prefix + ".events", 1, (short) 1)
            .configs(Map.of("max.message.bytes", "20000"));
    broker.ask(admin -> admin.createTopics(List.of(small)).all());
    String name =
        new Random(1)
            .ints(40_000, 'a', 'z')
            .mapToObj(Character::toString)
            .collect(Collectors.joining());
    Sandbox.Outcome run =
        box.profile(
            kafka + "--kafka-format " + format,
            "init; repeat 2; repeat 5000; kernel k; done; kernel " + name + "; done; finalize");

    assertThat(run.err()).containsOnlyOnce("too large for topic " + prefix + ".events");
    Totals back = readBack("events");
    assertThat(back.counts()).containsExactly(entry("k", 10_000L));
    assertThat(back.events("dropped")).isEqualTo(4);
    assertThat(back.events("received") + 4).isEqualTo(box.totals().events("received"));
    assertThat(readBack("summaries")).isEqualTo(box.totals());
    assertThat(spooledBytes()).isZero();
  }

  private String login(String user, String password) {
    box.write(
        "client.properties",
        """
        security.protocol=SASL_SSL
        ssl.truststore.location=%s
        ssl.truststore.password=%s
        sasl.mechanism=PLAIN
        sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required \\
            username="%s" password="%s";
        """
            .formatted(broker.keyStore, Broker.STORE_PASSWORD, user, password));
    return " --kafka %s --kafka-prefix %s --kafka-config client.properties "
        .formatted(broker.loginAddress(), prefix);
  }

  @Test
  void aLoginOverTlsWorksAndItsSecretsShowNowhere() {
    String options = login("alice", Broker.LOGIN_PASSWORD);
    box.write(
        "job", box.app(WORK) + "; ps -eww -o args | grep -v ' broker ' > listing; env >> listing");
    Sandbox.Outcome run =
        box.shell(
                "kymo run --summary s.json --events e.jsonl --record r.kymo"
                    + options
                    + "-- bash job")
            .succeeded();
    box.shell("kymo report --summary own.json --job " + job() + options).succeeded();

    assertThat(box.totals("own.json")).isEqualTo(box.totals());
    assertBothTopicsEqualTheLocalReport();
    assertThat(box.read("listing")).contains("--kafka-config");
    assertThat(run.err()).doesNotContain("s3cret");
    assertThat(box.shell("grep -rl s3cret . $KYMO_SHM").out()).isEqualTo("./client.properties\n");
  }

  @ParameterizedTest
  @CsvSource({
    "alice, wr0ng-s3cret, the login at",
    "bob, l0gin-s3cret, does not let this login use or create topic PREFIX.events"
  })
  void aRefusalIsToldOnceAndNothingIsLost(String user, String password, String message) {
    Sandbox.Outcome run =
        box.shell(
            "kymo run --summary s.json"
                + login(user, password)
                + "-- "
                + box.app("init; kernel k; finalize; exit 7"));

    assertThat(run.status()).isEqualTo(7);
    assertThat(run.err())
        .containsOnlyOnce(message.replace("PREFIX", prefix))
        .doesNotContain("s3cret", "does not answer");
    assertThat(box.shell("grep -rl s3cret state").out()).isEmpty();
    box.shell("kymo flush" + login("alice", Broker.LOGIN_PASSWORD)).succeeded();
    assertBothTopicsEqualTheLocalReport();
  }

  @Test
  void mistakesInTheOptionsStopTheRunBeforeItsCommand() {
    box.write(
        "broken.properties",
        "security.protocol=SASL_SSL\nsasl.jaas.config=module required\npassword=\"s3cret\";");
    Map.of(
            "--kafka localhost",
            "HOST:PORT, not 'localhost'",
            "--kafka me:s3cret@localhost:1",
            "takes no login",
            kafka + "--kafka-config missing",
            "cannot read missing: no such file",
            kafka + "--kafka-config broken.properties",
            "sasl.jaas.config is missing or malformed",
            kafka + "--kafka-property ssl.key.password=s3cret",
            "is a secret",
            kafka + "--kafka-property linger.ms=soon",
            "linger.ms",
            kafka + "--kafka-spool-limit 3",
            "not a size")
        .forEach(
            (options, message) -> {
              Sandbox.Outcome run = box.shell("kymo run " + options + " -- touch ran");
              assertThat(run.status()).as(options).isEqualTo(2);
              assertThat(run.err().lines())
                  .singleElement()
                  .asString()
                  .contains(message)
                  .doesNotContain("s3cret");
            });
    assertThat(box.exists("ran")).isFalse();
  }

  @Test
  void theManualsJavaExampleSendsAndReads() throws IOException {
    String page = Files.readString(Path.of("../docs/kafka.md"));
    box.write("Copy.java", page.replaceAll("(?s).*```java(.*?)```.*", "$1"));
    box.profile("--record run.kymo", WORK);
    String java =
        "$JAVA_HOME/bin/java -cp '%1$s/lib/kymo.jar:%1$s/lib/kafka/*' ".formatted(Sandbox.HOME);

    assertThat(box.shell(java + "Copy.java " + broker.address() + " " + job()).succeeded().out())
        .isEqualTo("5000 kernels\n");
  }
}
