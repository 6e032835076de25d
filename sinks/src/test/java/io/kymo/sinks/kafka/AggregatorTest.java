package io.kymo.sinks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kymo.events.Counts;
import io.kymo.events.Durations;
import io.kymo.events.EnergyRow;
import io.kymo.events.EnergyWindow;
import io.kymo.events.Estimate;
import io.kymo.events.Event;
import io.kymo.events.Kind;
import io.kymo.events.Meter;
import io.kymo.events.MeterShare;
import io.kymo.events.Notice;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessState;
import io.kymo.events.RegionPath;
import io.kymo.events.Timing;
import io.kymo.events.TimingRow;
import io.kymo.events.TimingWindow;
import io.kymo.events.codec.JsonEncoder;
import io.kymo.events.codec.Sequences;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TestOutputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AggregatorTest {
  private final Aggregator.Meter meter = new Aggregator.Meter();
  private final Instant start = Instant.parse("2027-01-01T00:00:00Z");
  private TopologyTestDriver driver;
  private TestInputTopic<String, byte[]> summaries;
  private TestOutputTopic<String, String> jobs;
  private Instant now = start;

  @BeforeEach
  void start(@TempDir Path state) {
    Properties config = new Properties();
    config.put(StreamsConfig.STATE_DIR_CONFIG, state.toString());
    driver =
        new TopologyTestDriver(
            Aggregator.topology(new Cluster("127.0.0.1:1"), Duration.ofDays(3), meter),
            config,
            start);
    summaries =
        driver.createInputTopic(
            "kymo.summaries", new StringSerializer(), new ByteArraySerializer());
    jobs =
        driver.createOutputTopic("kymo.jobs", new StringDeserializer(), new StringDeserializer());
  }

  @AfterEach
  void stop() {
    driver.close();
  }

  private static ProcessInfo rank(String job, int rank) {
    return new ProcessInfo(job + rank, "n" + rank, 1, job, rank, 2, 0);
  }

  private void send(Event event, long sequence) {
    summaries.pipeInput(event.process().id(), new JsonEncoder().encode(event, sequence), now);
  }

  private void sendKernel(ProcessInfo process, long sequence, long ns) {
    Durations.Recorder recorder = new Durations.Recorder();
    recorder.record(ns);
    TimingRow row =
        new TimingRow(
            new TimingRow.Key(Kind.FOR, "k", Timing.HOST, RegionPath.ROOT),
            recorder.snapshot(),
            ns,
            0);
    send(
        new TimingWindow(process, sequence, sequence + 1, Counts.NONE, List.of(row), List.of()),
        sequence);
  }

  private Map<String, String> viewsAfter(Duration time) {
    now = now.plus(time);
    driver.advanceWallClockTime(time);
    driver.advanceWallClockTime(Aggregator.PERIOD);
    return jobs.readKeyValuesToMap();
  }

  private Map<String, String> views() {
    return viewsAfter(Aggregator.PERIOD);
  }

  private void sendEnergy(ProcessInfo process, long sequence, long joules) {
    long microjoules = joules * 1_000_000;
    MeterShare share =
        new MeterShare(
            Meter.of("gpu-0", Meter.Part.GPU, "test"),
            sequence,
            0,
            microjoules,
            0,
            0,
            null,
            null,
            null,
            "");
    EnergyRow row =
        new EnergyRow(
            new TimingRow.Key(Kind.FOR, "k", Timing.HOST, RegionPath.ROOT),
            true,
            sequence,
            0,
            new Estimate(microjoules, 0, microjoules),
            null,
            false);
    send(
        new EnergyWindow(process, 0, 1000 * sequence, process.host(), List.of(share), List.of(row)),
        sequence);
  }

  @Test
  void addsTheRanksLatestEnergy() {
    for (int rank = 0; rank < 2; rank++) {
      sendKernel(rank("job", rank), 0, 5);
      sendEnergy(rank("job", rank), 1, 100);
      sendEnergy(rank("job", rank), 2, 30 + rank);
    }
    assertThat(views().get("job"))
        .contains("\"energy\":{\"joules\":61.000000")
        .containsPattern("\"name\":\"k\".*\"joules\":61.000000");
  }

  @Test
  void eachWindowCountsOnceInWhateverOrderItComes() {
    sendKernel(rank("a", 0), 0, 100);
    sendKernel(rank("a", 1), 1, 250);
    sendKernel(rank("b", 0), 0, 7);
    summaries.pipeInput("x", "not ours".getBytes(UTF_8), now);
    assertThat(views().get("a")).contains("\"missing_records\":1", "\"state\":\"running\"");

    sendKernel(rank("a", 1), 0, 50);
    sendKernel(rank("a", 1), 1, 250);
    send(new ProcessEnded(rank("a", 0), 9, ProcessState.FINISHED, "finalized"), 1);
    send(new ProcessEnded(rank("a", 1), 9, ProcessState.FINISHED, "finalized"), 2);
    assertThat(views().get("a"))
        .contains(
            "\"missing_records\":0",
            "\"state\":\"finished\"",
            "\"count\":3,\"total_ns\":400",
            "\"across_ranks\":{\"min_ns\":100,\"mean_ns\":200,\"max_ns\":300,\"slowest_rank\":1");
    assertThat(meter.skipped).hasValue(1);
  }

  @Test
  void anOldJobIsForgottenAndALateRecordDoesNotReplaceItsView() {
    sendKernel(rank("old", 0), 0, 100);
    assertThat(views()).containsKey("old");
    viewsAfter(Duration.ofDays(4));
    sendKernel(rank("new", 0), 0, 1);
    views();
    assertThat(new JobStore(driver.getKeyValueStore(ProcessStage.STORE)).all("old")).isEmpty();

    sendKernel(rank("old", 1), 0, 5);
    assertThat(views()).doesNotContainKey("old");
  }

  @Test
  void aSecondSendingOfAProcessIsPassedOver() {
    sendKernel(rank("a", 0), Sequences.newSeries(), 100);
    sendKernel(rank("a", 0), 0, 60);
    sendKernel(rank("a", 0), 1, 40);
    assertThat(views().get("a")).contains("\"count\":1,\"total_ns\":100", "\"missing_records\":0");
  }

  @Test
  void absurdTimesStopNoJobAndLeftOutWindowsAreCounted() {
    for (int rank = 0; rank < 2; rank++) {
      sendKernel(rank("huge", rank), 0, Long.MAX_VALUE);
      sendKernel(rank("huge", rank), 1, Long.MAX_VALUE);
    }
    sendKernel(rank("a", 0), 0, 100);
    send(new Notice(rank("a", 0), 1, RecordMaker.TOO_LARGE), 1);
    Map<String, String> views = views();
    assertThat(views.get("huge")).contains("\"count\":4,\"total_ns\":" + Long.MAX_VALUE);
    assertThat(views.get("a")).contains("\"total_ns\":100", "\"missing_records\":1");
  }
}
