package io.kymo.processors.power;

import io.kymo.events.EnergyRow;
import io.kymo.events.Meter;
import io.kymo.events.MeterShare;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One process's energy, as its meters add to it. */
final class Statement {
  final List<MeterShare> meters = new ArrayList<>();
  private final Map<List<Object>, EnergyRow> rows = new LinkedHashMap<>();

  /** A kernel runs on one GPU at a time, but on all the host's meters at once. */
  void add(EnergyRow row, Meter meter) {
    if (row.meteredNs() == 0 && row.missedNs() == 0) {
      return;
    }
    boolean inTurn = meter.part() == Meter.Part.GPU && row.key().kind().isKernel();
    rows.merge(row.identity(), row, inTurn ? EnergyRow::plus : EnergyRow::beside);
  }

  List<EnergyRow> rows() {
    return List.copyOf(rows.values());
  }
}
