package io.kymo.events.summary;

import io.kymo.events.MeterShare;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;

/** Keeps a meter from being counted twice where jobs on one node read it at the same time. */
final class Overlaps {
  private Overlaps() {}

  /** The runs, each with only its part of what it shared with others. */
  static List<EnergyTotals> discount(List<EnergyTotals> runs) {
    Map<String, List<EnergyTotals>> readers = new HashMap<>();
    for (EnergyTotals run : runs) {
      run.meters()
          .forEach(
              meter ->
                  readers.computeIfAbsent(meter.identity(), key -> new ArrayList<>()).add(run));
    }
    return runs.stream().map(run -> discount(run, readers)).toList();
  }

  private static EnergyTotals discount(EnergyTotals run, Map<String, List<EnergyTotals>> readers) {
    List<EnergyTotals.MeterTotal> meters = new ArrayList<>();
    for (EnergyTotals.MeterTotal meter : run.meters()) {
      double part = partOf(run, readers.getOrDefault(meter.identity(), List.of()));
      meters.add(
          part < 1
              ? new EnergyTotals.MeterTotal(meter.host(), scale(meter.total(), part), true)
              : meter);
    }
    return new EnergyTotals(run.startUnixUs(), run.endUnixUs(), meters, run.rows());
  }

  /** The mean, over the run's time, of one over the number of runs. */
  private static double partOf(EnergyTotals run, List<EnergyTotals> readers) {
    NavigableMap<Long, Integer> changes = new TreeMap<>();
    for (EnergyTotals reader : readers) {
      long fromUs = Math.max(run.startUnixUs(), reader.startUnixUs());
      long toUs = Math.min(run.endUnixUs(), reader.endUnixUs());
      if (fromUs < toUs) {
        changes.merge(fromUs, 1, Integer::sum);
        changes.merge(toUs, -1, Integer::sum);
      }
    }
    double othersUs = 0;
    long sinceUs = 0;
    int count = 0;
    for (Map.Entry<Long, Integer> change : changes.entrySet()) {
      othersUs += count > 1 ? (change.getKey() - sinceUs) * (1 - 1.0 / count) : 0;
      sinceUs = change.getKey();
      count += change.getValue();
    }
    return 1 - othersUs / Math.max(1, run.endUnixUs() - run.startUnixUs());
  }

  private static MeterShare scale(MeterShare share, double part) {
    LongUnaryOperator scaled = amount -> Math.round(part * (double) amount);
    return new MeterShare(
        share.meter(),
        scaled.applyAsLong(share.meteredNs()),
        scaled.applyAsLong(share.gapNs()),
        scaled.applyAsLong(share.kernelMicrojoules()),
        scaled.applyAsLong(share.outsideMicrojoules()),
        scaled.applyAsLong(share.unattributedMicrojoules()),
        null,
        share.idleMilliwatts(),
        share.latestMilliwatts(),
        share.failure());
  }
}
