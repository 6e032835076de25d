package io.kymo.events.codec;

import io.kymo.events.CopyRow;
import io.kymo.events.Counts;
import io.kymo.events.Durations;
import io.kymo.events.EnergyRow;
import io.kymo.events.Kind;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessState;
import io.kymo.events.Timing;
import io.kymo.events.TimingRow;
import io.kymo.events.TimingWindow;
import io.kymo.events.TuningDecision;
import io.kymo.events.summary.Coverage;
import io.kymo.events.summary.EnergyTotals;
import io.kymo.events.summary.GpuShare;
import io.kymo.events.summary.MergedRow;
import io.kymo.events.summary.ProcessSummary;
import io.kymo.events.summary.ProcessorResults;
import io.kymo.events.summary.Summary;
import java.io.OutputStream;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import tools.jackson.core.JsonGenerator;

/**
 * The summary file. Its top level is the merge, for people and scripts; each entry of {@code
 * processes} holds that process's own totals, from which files are merged again.
 */
public final class SummaryJson {
  private SummaryJson() {}

  private static final int SCHEMA = 1;

  public static void write(Summary summary, OutputStream stream) {
    try (JsonGenerator json = Json.generator(stream)) {
      FieldWriter out = new JsonFieldWriter(json);
      boolean lossy = summary.counts().dropped() > 0;
      EnergyTotals energy = summary.energy();
      Map<TimingRow.Key, List<EnergyRow>> energyRows = energy.rowsByKey();
      BiConsumer<FieldWriter, MergedRow> rowWriter =
          (entry, row) -> writeRow(entry, row, energyRows, true);
      json.writeStartObject();
      out.number("schema", SCHEMA);
      out.objects("coverage", summary.coverage(), SummaryJson::writeCoverage);
      out.number("wall_ns", summary.wallNs());
      out.optionalObject("events", summary.counts(), SummaryJson::writeCounts);
      out.objects("kernels", summary.rows(Kind::isKernel), rowWriter);
      out.objects("regions", inTreeOrder(summary), rowWriter);
      out.objects("sections", summary.rows(Kind.SECTION::equals), rowWriter);
      out.objects("fences", summary.rows(Kind.FENCE::equals), rowWriter);
      out.objects(
          "memory",
          summary.spaces(),
          (entry, use) -> {
            WindowFields.writeSpace(entry, use);
            entry.number("max_process_peak_bytes", summary.maxProcessPeakBytes(use.space()));
            entry.flag("incomplete", lossy);
          });
      out.objects("deep_copies", summary.copies(), SummaryJson::writeCopies);
      List<GpuShare> gpus = summary.gpus();
      if (!gpus.isEmpty()) {
        out.objects("gpus", gpus, SummaryJson::writeGpu);
      }
      EnergyFigures.write(out, energy);
      List<TuningDecision> tuning = summary.tuning();
      if (!tuning.isEmpty()) {
        out.objects(
            "tuning",
            tuning,
            (entry, decision) -> {
              entry.text("host", decision.process().host());
              TuningFields.writeDecision(entry, decision);
            });
      }
      List<ProcessorResults> results = summary.results();
      if (!results.isEmpty()) {
        out.objects("results", results, SummaryJson::writeResults);
      }
      out.objects("processes", summary.processes(), SummaryJson::writeProcess);
      json.writeEndObject();
      json.writeRaw('\n');
    }
  }

  private static List<MergedRow> inTreeOrder(Summary summary) {
    return summary.rows(Kind.REGION::equals).stream()
        .sorted(Comparator.comparing(MergedRow::key))
        .toList();
  }

  static void writeCoverage(FieldWriter out, Coverage coverage) {
    out.text("job", coverage.job());
    out.number("ranks", coverage.ranks());
    out.optionalNumber("job_ranks", coverage.jobRanks());
    out.number("hosts", coverage.hosts());
  }

  static void writeCounts(FieldWriter out, Counts counts) {
    WindowFields.writeCounts(out, counts);
    out.number("blocked_ns", counts.totalBlockedNs());
  }

  static void writeRow(
      FieldWriter out,
      MergedRow row,
      Map<TimingRow.Key, List<EnergyRow>> energy,
      boolean withPercentiles) {
    if (row.key().kind() == Kind.REGION) {
      out.path("path", row.key().path());
    } else {
      out.text("name", row.key().name());
    }
    if (row.key().kind().isKernel()) {
      out.choice("kind", row.key().kind());
      out.choice("timing", row.key().timing());
    }
    Durations durations = row.durations();
    out.number("count", durations.count());
    out.number("total_ns", durations.totalNs());
    if (row.key().timing() == Timing.SAMPLED) {
      out.number("total_low_ns", row.lowNs());
      out.number("total_high_ns", row.highNs());
      out.number("timed", row.timed());
    }
    out.number("self_ns", row.total().selfNs());
    if (row.total().deviceNs() > 0) {
      out.number("device_ns", row.total().deviceNs());
    }
    if (durations.count() > 0) {
      out.number("mean_ns", durations.meanNs());
      out.number("min_ns", durations.minNs());
      out.number("max_ns", durations.maxNs());
      if (withPercentiles) {
        out.number("p50_ns", durations.percentileNs(50));
        out.number("p99_ns", durations.percentileNs(99));
      }
      out.optionalObject("across_ranks", row.spread(), SummaryJson::writeSpread);
    }
    out.figures(EnergyFigures.ofRows(energy.getOrDefault(row.key(), List.of())));
    out.flag("incomplete", row.total().incomplete() > 0);
    if (row.unfinished() > 0) {
      out.number("unfinished", row.unfinished());
      out.number("unfinished_ns", row.unfinishedNs());
    }
  }

  private static void writeSpread(FieldWriter out, MergedRow.Spread spread) {
    out.number("min_ns", spread.minNs());
    out.number("mean_ns", spread.meanNs());
    out.number("max_ns", spread.maxNs());
    out.optionalNumber("slowest_rank", spread.slowest().rank());
    out.text("slowest_host", spread.slowest().host());
    out.number("slowest_pid", spread.slowest().pid());
  }

  private static void writeGpu(FieldWriter out, GpuShare gpu) {
    out.text("host", gpu.host());
    out.text("gpu", gpu.gpu());
    out.number("busy_ns", gpu.busyNs());
    out.number("wall_ns", gpu.wallNs());
    out.figures(Map.of("busy_share", gpu.share()));
  }

  private static void writeCopies(FieldWriter out, CopyRow row) {
    WindowFields.writeCopies(out, row);
    row.bytesPerSecond().ifPresent(rate -> out.number("bytes_per_second", rate));
  }

  private static void writeResults(FieldWriter out, ProcessorResults results) {
    out.text("processor", results.processor());
    out.number("count", results.count());
    out.objects(
        "latest",
        results.latest(),
        (entry, result) -> {
          entry.text("host", result.process().host());
          entry.number("pid", result.process().pid());
          entry.optionalNumber("rank", result.process().rank());
          WindowFields.writeResult(entry, result);
        });
  }

  private static void writeProcess(FieldWriter out, ProcessSummary process) {
    PartFields.writeProcess(out, process.process());
    out.text("command", process.command());
    out.choice("state", process.state());
    out.text("cause", process.cause());
    out.map("metadata", process.metadata());
    out.texts("notices", process.notices());
    out.number("start_ns", process.timing().timeNs());
    WindowFields.writeTiming(out, process.timing());
    WindowFields.writeMemory(out, process.memory());
    if (!process.energy().isEmpty()) {
      out.figures(EnergyFigures.ofTotal(EnergyTotals.of(process.energy())));
      out.objects(
          "energy",
          process.energy(),
          (entry, window) -> {
            entry.number("start_ns", window.timeNs());
            EnergyFields.writeWindow(entry, window);
          });
    }
    if (!process.tuning().isEmpty()) {
      out.objects(
          "tuning",
          process.tuning(),
          (entry, decision) -> {
            entry.number("time_ns", decision.timeNs());
            TuningFields.writeDecision(entry, decision);
          });
    }
    if (!process.results().isEmpty()) {
      out.objects(
          "results",
          process.results(),
          (entry, window) -> {
            entry.number("start_ns", window.timeNs());
            WindowFields.writeResults(entry, window);
          });
    }
  }

  static List<ProcessSummary> read(FieldReader in) {
    long schema = in.number("schema");
    if (schema != SCHEMA) {
      throw new FormatException(
          "summary schema " + schema + " is unknown; this Kymo reads schema " + SCHEMA);
    }
    return in.objects("processes", SummaryJson::readProcess);
  }

  private static ProcessSummary readProcess(FieldReader in) {
    ProcessInfo process = PartFields.readProcess(in);
    Map<String, String> metadata = new HashMap<>();
    in.map("metadata").forEach((key, value) -> metadata.put(key, String.valueOf(value)));
    TimingWindow timing = WindowFields.readTiming(in, process, in.number("start_ns"));
    return new ProcessSummary(
        in.text("command"),
        in.choice("state", ProcessState.class),
        in.text("cause"),
        metadata,
        in.texts("notices"),
        timing,
        WindowFields.readMemory(in, process, timing.timeNs(), timing.endNs()),
        in.has("results")
            ? in.objects(
                "results",
                entry -> WindowFields.readResults(entry, process, entry.number("start_ns")))
            : List.of(),
        in.has("energy")
            ? in.objects(
                "energy",
                entry -> EnergyFields.readWindow(entry, process, entry.number("start_ns")))
            : List.of(),
        in.has("tuning")
            ? in.objects(
                "tuning",
                entry -> TuningFields.readDecision(entry, process, entry.number("time_ns")))
            : List.of());
  }
}
