package io.kymo.events.codec;

import io.kymo.events.EnergyRow;
import io.kymo.events.Estimate;
import io.kymo.events.Meter;
import io.kymo.events.MeterShare;
import io.kymo.events.summary.EnergyTotals;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Energy as summaries, the CSV file and a job's view state it: in joules and watts, with {@code
 * modelled_} before the name of each figure that was not measured.
 */
public final class EnergyFigures {
  private static final int DIGITS = 6;

  private final Map<String, Object> all;
  private final String prefix;

  private EnergyFigures(Map<String, Object> all, boolean measured) {
    this.all = all;
    prefix = measured ? "" : "modelled_";
  }

  /** Of one kernel's or region's rows. */
  public static Map<String, Object> ofRows(List<EnergyRow> rows) {
    Map<String, Object> all = new LinkedHashMap<>();
    for (EnergyRow row : rows) {
      EnergyFigures figures = new EnergyFigures(all, row.measured());
      if (row.isIncomplete()) {
        figures.put("energy_incomplete", true);
      }
      if (row.meteredNs() == 0) {
        continue;
      }
      figures.amount(EnergyTotals.Amount.of(row));
      figures.joules("joules_above_idle", row.aboveIdleMicrojoules());
      if (row.measured() && !row.isIncomplete()) {
        figures.interval("joules", row.energy());
        figures.rounded("watts_low", row.lowWatts());
        figures.rounded("watts_high", row.highWatts());
      }
      if (row.apportioned()) {
        figures.put("apportioned", true);
      }
    }
    return all;
  }

  /** Of a process or a job. */
  static Map<String, Object> ofTotal(EnergyTotals totals) {
    Map<String, Object> all = new LinkedHashMap<>();
    for (boolean measured : new boolean[] {true, false}) {
      EnergyFigures figures = new EnergyFigures(all, measured);
      totals.total(measured).ifPresent(figures::amount);
      if (totals.isIncomplete(measured)) {
        figures.put("energy_incomplete", true);
      }
    }
    return all;
  }

  /** The job's {@code energy}, if it had meters. */
  static void write(FieldWriter out, EnergyTotals totals) {
    if (!totals.meters().isEmpty()) {
      Map<String, Object> all = ofTotal(totals);
      all.put("meters", totals.meters().stream().map(EnergyFigures::ofMeter).toList());
      out.map("energy", all);
    }
  }

  private static Map<String, Object> ofMeter(EnergyTotals.MeterTotal total) {
    MeterShare share = total.total();
    Meter meter = share.meter();
    Map<String, Object> all = new LinkedHashMap<>();
    all.put("name", meter.name());
    if (!total.host().isEmpty()) {
      all.put("host", total.host());
    }
    all.put("part", Labels.of(meter.part()));
    all.put("description", meter.description());
    all.put("measured", meter.measured());
    all.put("counted", meter.counted());
    if (share.meteredNs() > 0) {
      new EnergyFigures(all, meter.measured()).ledger(share, !total.host().isEmpty());
    }
    all.put("metered_ns", share.meteredNs());
    all.put("gap_ns", share.gapNs());
    if (!share.failure().isEmpty()) {
      all.put("failure", share.failure());
    }
    if (total.sharedByRuns()) {
      all.put("shared_by_jobs", true);
    }
    return all;
  }

  private void ledger(MeterShare share, boolean ofOneHost) {
    amount(EnergyTotals.Amount.of(share));
    joules("kernel_joules", share.kernelMicrojoules());
    joules("outside_joules", share.outsideMicrojoules());
    joules("unattributed_joules", share.unattributedMicrojoules());
    Estimate apportioned = share.apportioned();
    if (apportioned != null && share.meter().measured()) {
      joules("apportioned_joules", apportioned.microjoules());
      interval("apportioned_joules", apportioned);
    }
    if (ofOneHost) {
      exact("idle_watts", share.idleMilliwatts(), 3);
      exact("latest_watts", share.latestMilliwatts(), 3);
    }
  }

  private void amount(EnergyTotals.Amount amount) {
    joules("joules", amount.microjoules());
    rounded("watts", amount.watts());
    rounded("edp_joule_seconds", amount.jouleSeconds());
  }

  private void interval(String name, Estimate estimate) {
    joules(name + "_low", estimate.lowMicrojoules());
    joules(name + "_high", estimate.highMicrojoules());
  }

  private void joules(String name, @Nullable Long microjoules) {
    exact(name, microjoules, 6);
  }

  private void exact(String name, @Nullable Long unscaled, int decimals) {
    if (unscaled != null) {
      put(name, BigDecimal.valueOf(unscaled, decimals));
    }
  }

  private void rounded(String name, double value) {
    int decimals = value > 0 ? DIGITS - 1 - (int) Math.floor(Math.log10(value)) : 0;
    exact(name, Math.round(value * Math.pow(10, decimals)), decimals);
  }

  private void put(String name, Object value) {
    all.put(prefix + name, value);
  }
}
