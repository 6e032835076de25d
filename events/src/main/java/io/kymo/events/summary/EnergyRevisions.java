package io.kymo.events.summary;

import io.kymo.events.EnergyRow;
import io.kymo.events.EnergyWindow;
import io.kymo.events.MeterShare;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The newest state of one run of one process, from windows that may each hold a part of it. */
final class EnergyRevisions {
  private final Map<String, MeterShare> meters = new LinkedHashMap<>();
  private final Map<List<Object>, EnergyRow> rows = new LinkedHashMap<>();
  private EnergyWindow latest;

  EnergyRevisions(EnergyWindow first) {
    latest = first;
  }

  void add(EnergyWindow window) {
    if (window.endNs() >= latest.endNs()) {
      latest = window;
      window.meters().forEach(share -> meters.put(share.meter().name(), share));
      window.rows().forEach(row -> rows.put(row.identity(), row));
    }
  }

  EnergyWindow snapshot() {
    return new EnergyWindow(
        latest.process(),
        latest.timeNs(),
        latest.endNs(),
        latest.run(),
        meters.values().stream()
            .sorted(Comparator.comparing(share -> share.meter().name()))
            .toList(),
        rows.values().stream().sorted(EnergyTotals.ROW_ORDER).toList());
  }
}
