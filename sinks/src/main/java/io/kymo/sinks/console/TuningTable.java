package io.kymo.sinks.console;

import io.kymo.events.TuningDecision;
import io.kymo.events.TuningOutcome;
import io.kymo.events.codec.Labels;
import io.kymo.events.summary.Summary;
import java.util.List;

/** The table of tuning problems. */
final class TuningTable {
  private TuningTable() {}

  private static final int LISTED = 15;

  static String render(Summary summary) {
    List<TuningDecision> all = summary.tuning();
    boolean severalHosts = all.stream().map(each -> each.process().host()).distinct().count() > 1;
    Table table =
        new Table(
            "Tuning",
            "<state",
            "gain",
            "trials",
            "search cost",
            "<default",
            "<choice",
            "<host",
            "<problem");
    List<TuningDecision> listed = all.subList(0, Math.min(LISTED, all.size()));
    DisplayNames names = new DisplayNames(listed.stream().map(TuningDecision::problem).toList());
    for (TuningDecision each : listed) {
      table.row(
          Labels.of(each.state()),
          gain(each),
          Units.count(each.trials()),
          Units.time(each.searchNs()),
          each.defaults().isEmpty() ? "-" : values(each.defaults()),
          values(each.choice()),
          severalHosts ? DisplayNames.brief(each.process().host()) : "",
          names.of(each.problem()));
    }
    if (all.size() > listed.size()) {
      table.footnote(
          "... and " + Units.count(all.size() - listed.size()) + " more; --summary lists all");
    }
    if (listed.stream().anyMatch(each -> each.defaults().isEmpty())) {
      table.footnote(
          "Kokkos's tile and team tuners take fractions of a hidden list and show no default. For their gain, compare with a run without --tune.");
    }
    return table.render();
  }

  private static String gain(TuningDecision decision) {
    return Double.isNaN(decision.gain())
        ? "-"
        : Units.fixed(100 * decision.gain(), 1)
            + "% +/- "
            + Units.fixed(100 * decision.gainMargin(), 1)
            + (decision.goal() == TuningOutcome.Goal.TIME ? "" : " of its goal");
  }

  private static String values(List<String> values) {
    return DisplayNames.brief(String.join(", ", values));
  }
}
