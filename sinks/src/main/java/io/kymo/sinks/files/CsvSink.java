package io.kymo.sinks.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import io.kymo.events.Batch;
import io.kymo.events.Counts;
import io.kymo.events.Durations;
import io.kymo.events.EnergyRow;
import io.kymo.events.Timing;
import io.kymo.events.TimingRow;
import io.kymo.events.codec.EnergyFigures;
import io.kymo.events.codec.Labels;
import io.kymo.events.plugin.Delivery;
import io.kymo.events.summary.MergedRow;
import io.kymo.events.summary.Summary;
import io.kymo.sinks.Sink;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Writes one line per kernel, region, section, fence and pair of copied spaces, costliest first.
 */
public final class CsvSink implements Sink {
  private static final List<String> COLUMNS =
      List.of(
          ("kind,name,regions,timing,count,total_ns,self_ns,mean_ns,min_ns,max_ns,p50_ns,p99_ns,"
                  + "rank_min_ns,rank_mean_ns,rank_max_ns,slowest_rank,unfinished,incomplete,"
                  + "job_dropped")
              .split(",", -1));

  private static final List<String> ENERGY_COLUMNS =
      List.of(
          ("joules,joules_low,joules_high,joules_above_idle,watts,edp_joule_seconds,apportioned,watts_low,watts_high,energy_incomplete,"
                  + "modelled_joules,modelled_watts,modelled_edp_joule_seconds,modelled_energy_incomplete")
              .split(",", -1));

  private static final List<String> DEVICE_COLUMNS =
      List.of("device_ns", "total_low_ns", "total_high_ns", "timed", "job_untimed");

  /** What a spreadsheet may take for a formula, and the quote that guards against it. */
  private static final Pattern FORMULA = Pattern.compile("\\s*[=+\\-@]|['\\t\\r]");

  private final OutputFile file;

  public CsvSink(Path path) {
    file = OutputFile.whole(path);
  }

  @Override
  public Delivery delivery() {
    return Delivery.DIRECT;
  }

  @Override
  public String name() {
    return "the CSV file";
  }

  @Override
  public Mono<Void> consume(Flux<Batch> batches) {
    return Sink.summarize(batches)
        .doOnNext(summary -> file.write(out -> write(summary, out)))
        .then();
  }

  private static void write(Summary summary, OutputStream out) throws IOException {
    CsvWriter csv = CsvWriter.builder().build(new OutputStreamWriter(out, UTF_8));
    Counts counts = summary.counts();
    Map<TimingRow.Key, List<EnergyRow>> energy = summary.energy().rowsByKey();
    csv.writeRecord(
        Stream.of(COLUMNS, ENERGY_COLUMNS, DEVICE_COLUMNS).flatMap(List::stream).toList());
    for (MergedRow row : summary.rows()) {
      List<String> cells = cells(row, counts.dropped());
      Map<String, Object> figures = EnergyFigures.ofRows(energy.getOrDefault(row.key(), List.of()));
      ENERGY_COLUMNS.forEach(name -> cells.add(Objects.toString(figures.get(name), "")));
      cells.add(row.total().deviceNs() > 0 ? Long.toString(row.total().deviceNs()) : "");
      LongStream.of(row.lowNs(), row.highNs(), row.timed())
          .forEach(
              number ->
                  cells.add(row.key().timing() == Timing.SAMPLED ? Long.toString(number) : ""));
      cells.add(Long.toString(counts.untimed()));
      csv.writeRecord(cells);
    }
    csv.flush();
  }

  private static List<String> cells(MergedRow row, long dropped) {
    Durations durations = row.durations();
    List<String> cells = new ArrayList<>();
    cells.add(Labels.of(row.key().kind()));
    cells.add(asText(row.key().name()));
    cells.add(asText(row.key().parent().toString()));
    cells.add(Labels.of(row.key().timing()));
    LongStream.of(durations.count(), durations.totalNs(), row.total().selfNs())
        .forEach(number -> cells.add(Long.toString(number)));
    LongStream.of(
            durations.meanNs(),
            durations.minNs(),
            durations.maxNs(),
            durations.percentileNs(50),
            durations.percentileNs(99),
            row.spread().minNs(),
            row.spread().meanNs(),
            row.spread().maxNs())
        .forEach(ns -> cells.add(durations.count() == 0 ? "" : Long.toString(ns)));
    cells.add(Objects.toString(row.spread().slowest().rank(), ""));
    LongStream.of(row.unfinished(), row.total().incomplete(), dropped)
        .forEach(number -> cells.add(Long.toString(number)));
    return cells;
  }

  private static String asText(String name) {
    return FORMULA.matcher(name).lookingAt() ? "'" + name : name;
  }
}
