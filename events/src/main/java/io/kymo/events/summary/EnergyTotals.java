package io.kymo.events.summary;

import io.kymo.events.Amounts;
import io.kymo.events.EnergyRow;
import io.kymo.events.EnergyWindow;
import io.kymo.events.Meter;
import io.kymo.events.MeterShare;
import io.kymo.events.TimingRow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The energy of any set of processes. Measured and modelled energy are never added together.
 *
 * @param startUnixUs when the first of the processes started
 * @param endUnixUs the time up to which the latest is known
 * @param rows most energy first
 */
public record EnergyTotals(
    long startUnixUs, long endUnixUs, List<MeterTotal> meters, List<EnergyRow> rows) {
  /** Of processes that had no meter. */
  public static final EnergyTotals NONE =
      new EnergyTotals(Long.MAX_VALUE, Long.MIN_VALUE, List.of(), List.of());

  static final Comparator<EnergyRow> ROW_ORDER =
      Comparator.<EnergyRow>comparingLong(row -> -row.energy().microjoules())
          .thenComparing(EnergyRow::key)
          .thenComparing(EnergyRow::measured);

  /**
   * One meter, over all its processes.
   *
   * @param host empty if it stands for the meters of that name on every host
   * @param sharedByRuns whether several jobs read it at the same time. It holds that energy once,
   *     but each job's rows hold all of it.
   */
  public record MeterTotal(String host, MeterShare total, boolean sharedByRuns) {
    /** A job that is confined to one GPU knows it as the first, whichever it is. */
    String identity() {
      Meter meter = total.meter();
      String gpu = host.isEmpty() || meter.gpuIds().isEmpty() ? "" : meter.gpuIds().get(0);
      return String.join("\0", host, meter.name(), gpu, Boolean.toString(meter.counted()));
    }

    private MeterTotal plus(MeterTotal other) {
      return new MeterTotal(host, total.plus(other.total), sharedByRuns || other.sharedByRuns);
    }
  }

  /** Energy, and what follows from it and its time. */
  public record Amount(long microjoules, long meteredNs, long wholeNs) {
    public static Amount of(EnergyRow row) {
      return new Amount(row.energy().microjoules(), row.meteredNs(), row.meteredNs());
    }

    public static Amount of(MeterShare share) {
      return new Amount(share.microjoules(), share.meteredNs(), share.meteredNs());
    }

    public double watts() {
      return 1e3 * microjoules / Math.max(1, meteredNs);
    }

    /** The energy-delay product. */
    public double jouleSeconds() {
      return microjoules / 1e6 * (wholeNs / 1e9);
    }
  }

  public EnergyTotals {
    meters = List.copyOf(meters);
    rows = List.copyOf(rows);
  }

  /** Of the processes' own {@link ProcessSummary#energy}. */
  public static EnergyTotals of(List<EnergyWindow> windows) {
    Map<String, List<EnergyTotals>> runs = new TreeMap<>();
    for (EnergyWindow window : windows) {
      runs.computeIfAbsent(window.run(), run -> new ArrayList<>()).add(of(window));
    }
    return merge(Overlaps.discount(runs.values().stream().map(EnergyTotals::merge).toList()));
  }

  private static EnergyTotals of(EnergyWindow window) {
    long epochUs = window.process().epochSeconds() * 1_000_000;
    return new EnergyTotals(
        epochUs + window.timeNs() / 1000,
        epochUs + window.endNs() / 1000,
        window.meters().stream()
            .map(share -> new MeterTotal(window.process().host(), share, false))
            .toList(),
        window.rows());
  }

  /** Adds up parts that hold different processes. */
  public static EnergyTotals merge(List<EnergyTotals> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    Map<String, MeterTotal> meters = new TreeMap<>();
    Map<List<Object>, EnergyRow> rows = new HashMap<>();
    long startUs = Long.MAX_VALUE;
    long endUs = Long.MIN_VALUE;
    for (EnergyTotals part :
        parts.stream().sorted(Comparator.comparingLong(EnergyTotals::endUnixUs)).toList()) {
      startUs = Math.min(startUs, part.startUnixUs);
      endUs = Math.max(endUs, part.endUnixUs);
      for (MeterTotal meter : part.meters) {
        meters.merge(meter.identity(), meter, MeterTotal::plus);
      }
      part.rows.forEach(row -> rows.merge(row.identity(), row, EnergyRow::plus));
    }
    return new EnergyTotals(
        startUs,
        endUs,
        List.copyOf(meters.values()),
        rows.values().stream().sorted(ROW_ORDER).toList());
  }

  /** With hosts left out, so that a merge is no larger for a large job. */
  public EnergyTotals withoutHosts() {
    List<MeterTotal> hostless =
        meters.stream().map(meter -> new MeterTotal("", meter.total, meter.sharedByRuns)).toList();
    return merge(List.of(new EnergyTotals(startUnixUs, endUnixUs, hostless, rows), NONE));
  }

  /** The sum of the counted meters that measure, or of those that model; empty without readings. */
  public Optional<Amount> total(boolean measured) {
    long microjoules = 0;
    double meteredNs = 0;
    double gapNs = 0;
    for (MeterTotal each : meters) {
      MeterShare share = each.total;
      if (share.meter().counted()
          && share.meter().measured() == measured
          && share.meteredNs() > 0) {
        microjoules = Amounts.plus(microjoules, share.microjoules());
        meteredNs += (double) share.meteredNs();
        gapNs += (double) share.gapNs();
      }
    }
    long wholeNs = 1000 * (endUnixUs - startUnixUs);
    return meteredNs == 0
        ? Optional.empty()
        : Optional.of(
            new Amount(
                microjoules,
                Math.round(meteredNs / (meteredNs + gapNs) * (double) wholeNs),
                wholeNs));
  }

  /** Whether a meter that belongs in that total has a gap that matters. */
  public boolean isIncomplete(boolean measured) {
    return meters.stream()
        .map(MeterTotal::total)
        .anyMatch(
            share ->
                share.meter().counted()
                    && share.meter().measured() == measured
                    && share.isIncomplete());
  }

  /** Each key's rows: a measured one, a modelled one, or both. */
  public Map<TimingRow.Key, List<EnergyRow>> rowsByKey() {
    return rows.stream()
        .collect(Collectors.groupingBy(EnergyRow::key, LinkedHashMap::new, Collectors.toList()));
  }
}
