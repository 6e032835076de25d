package io.kymo.events.codec;

import io.kymo.events.EnergyRow;
import io.kymo.events.Kind;
import io.kymo.events.ProcessState;
import io.kymo.events.TimingRow;
import io.kymo.events.summary.EnergyTotals;
import io.kymo.events.summary.JobTotals;
import io.kymo.events.summary.MergedRow;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** A job's totals as JSON: the view that people read, and the parts that it is merged from. */
public final class JobJson {
  private JobJson() {}

  private static final int SCHEMA = 1;

  /**
   * The view. Its rows have the summary's fields, less the percentiles.
   *
   * @param missingRecords how many of the job's records are known not to have arrived
   * @param rowLimit how many of the costliest kernels to list, and of the costliest regions
   */
  public static byte[] view(JobTotals job, long missingRecords, int rowLimit) {
    List<MergedRow> kernels = job.rows().stream().filter(r -> r.key().kind().isKernel()).toList();
    List<MergedRow> regions =
        job.rows().stream().filter(row -> row.key().kind() == Kind.REGION).toList();
    Map<TimingRow.Key, List<EnergyRow>> energy = job.energy().rowsByKey();
    return Json.encode(
        out -> {
          out.number("schema", SCHEMA);
          SummaryJson.writeCoverage(out, job.coverage());
          out.choice("state", job.state());
          writeExtent(out, job);
          out.number("missing_records", missingRecords);
          out.optionalObject("events", job.counts(), SummaryJson::writeCounts);
          EnergyFigures.write(out, job.energy());
          writeRows(out, "kernels", kernels, energy, rowLimit);
          writeRows(out, "regions", regions, energy, rowLimit);
        });
  }

  private static void writeRows(
      FieldWriter out,
      String name,
      List<MergedRow> rows,
      Map<TimingRow.Key, List<EnergyRow>> energy,
      int limit) {
    List<MergedRow> listed = rows.subList(0, Math.min(limit, rows.size()));
    out.objects(name, listed, (entry, row) -> SummaryJson.writeRow(entry, row, energy, false));
    out.number(name + "_omitted", (long) rows.size() - listed.size());
  }

  private static void writeExtent(FieldWriter out, JobTotals job) {
    out.texts("commands", job.commands().stream().sorted().toList());
    out.optionalObject(
        "processes",
        job.states(),
        (counts, states) -> {
          for (ProcessState state : ProcessState.values()) {
            counts.number(Labels.of(state), states.getOrDefault(state, 0));
          }
        });
    out.number("start_s", job.startSeconds());
    out.number("end_s", job.endSeconds());
  }

  /** All of it, for {@link #readPart}. */
  public static byte[] part(JobTotals job) {
    return Json.encode(
        out -> {
          out.text("job", job.job());
          out.texts("hosts", List.copyOf(job.hosts()));
          out.numbers("ranks", job.ranks().stream().mapToLong(rank -> rank).toArray());
          out.optionalNumber("job_ranks", job.jobRanks());
          writeExtent(out, job);
          WindowFields.writeCounts(out, job.counts());
          out.objects("rows", job.rows(), JobJson::writeRow);
          out.optionalObject("energy", job.energy(), EnergyFields::writeTotals);
        });
  }

  public static JobTotals readPart(byte[] json) {
    return Json.decode(
        json,
        in ->
            new JobTotals(
                in.text("job"),
                Set.copyOf(in.texts("commands")),
                Set.copyOf(in.texts("hosts")),
                LongStream.of(in.numbers("ranks"))
                    .mapToObj(Math::toIntExact)
                    .collect(Collectors.toSet()),
                in.optionalNumber("job_ranks"),
                in.object("processes", JobJson::readStates),
                in.number("start_s"),
                in.number("end_s"),
                WindowFields.readCounts(in),
                in.objects("rows", JobJson::readRow),
                in.has("energy")
                    ? in.object("energy", EnergyFields::readTotals)
                    : EnergyTotals.NONE));
  }

  private static Map<ProcessState, Integer> readStates(FieldReader in) {
    Map<ProcessState, Integer> states = new EnumMap<>(ProcessState.class);
    for (ProcessState state : ProcessState.values()) {
      states.put(state, in.index(Labels.of(state)));
    }
    states.values().removeIf(count -> count == 0);
    return states;
  }

  private static void writeRow(FieldWriter out, MergedRow row) {
    WindowFields.writeRow(out, row.total());
    out.numbers(
        "spread", new long[] {row.spread().minNs(), row.spread().meanNs(), row.spread().maxNs()});
    out.optionalObject("slowest", row.spread().slowest(), PartFields::writeProcess);
    out.number("unfinished", row.unfinished());
    out.number("unfinished_ns", row.unfinishedNs());
    if (row.timed() > 0) {
      out.number("timed", row.timed());
      out.number("margin_ns", row.marginNs());
    }
  }

  private static MergedRow readRow(FieldReader in) {
    TimingRow total = WindowFields.readRow(in);
    long[] ns = in.numbers("spread");
    MergedRow.Spread spread =
        new MergedRow.Spread(ns[0], ns[1], ns[2], in.object("slowest", PartFields::readProcess));
    return new MergedRow(
        total,
        spread,
        in.amount("unfinished"),
        in.amount("unfinished_ns"),
        in.amountOrZero("timed"),
        in.amountOrZero("margin_ns"));
  }
}
