package io.kymo.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives each test topics of its own at the shared broker. */
abstract class KafkaTestBase {
  private static final AtomicInteger TESTS = new AtomicInteger();

  @RegisterExtension final Sandbox box = new Sandbox();
  @RegisterExtension final Broker broker = Broker.SHARED;

  final String prefix = "test" + TESTS.incrementAndGet();
  final String kafka = " --kafka " + broker.address() + " --kafka-prefix " + prefix + " ";

  String job() {
    return Totals.text(box.totals().list("coverage").get(0), "job");
  }

  /** The summary of the job of s.json, as one topic gives it. */
  Totals readBack(String topic) {
    box.shell(
            "kymo report" + kafka + "--job " + job() + " --summary back.json --kafka-only " + topic)
        .succeeded();
    return box.totals("back.json");
  }

  void assertBothTopicsEqualTheLocalReport() {
    assertThat(readBack("summaries")).isEqualTo(box.totals());
    assertThat(readBack("events")).isEqualTo(box.totals());
  }

  /** A command line that prints the topic's records. */
  String kcat(String topic) {
    box.assumeInstalled("kcat");
    return "kcat -C -e -q -b %s -t %s.%s".formatted(broker.address(), prefix, topic);
  }

  void awaitRecords(String topic, int count) {
    String command = kcat(topic) + " -f '\\n' -c " + count;
    Sandbox.await("records in " + topic, () -> box.shell(command).out().length() == count);
  }

  /** The bytes in all spools of the default folder. */
  long spooledBytes() {
    return box.shell("find state/kymo/spool -type f -name '[0-9]*' -printf '%s\\n'")
        .out()
        .lines()
        .mapToLong(Long::parseLong)
        .sum();
  }
}
