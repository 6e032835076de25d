package io.kymo.sinks.console;

import io.kymo.events.EnergyRow;
import io.kymo.events.Estimate;
import io.kymo.events.Kind;
import io.kymo.events.MeterShare;
import io.kymo.events.TimingRow;
import io.kymo.events.summary.EnergyTotals;
import io.kymo.events.summary.MergedRow;
import io.kymo.events.summary.ProcessSummary;
import io.kymo.events.summary.Summary;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The tables of meters, and of the energy of kernels, regions and processes. */
final class EnergyTables {
  private static final int LISTED_METERS = 16;
  private static final int LISTED_ROWS = 10;

  private final Summary summary;
  private final EnergyTotals energy;

  EnergyTables(Summary summary) {
    this.summary = summary;
    energy = summary.energy();
  }

  List<String> render() {
    return List.of(
        meters(),
        rows("Kernel energy", Kind::isKernel),
        rows("Region energy", Kind.REGION::equals),
        processes());
  }

  private String meters() {
    List<EnergyTotals.MeterTotal> meters = energy.meters();
    boolean severalHosts =
        meters.stream().map(EnergyTotals.MeterTotal::host).distinct().count() > 1;
    if (meters.size() > LISTED_METERS) {
      meters = energy.withoutHosts().meters();
    }
    meters =
        meters.stream()
            .sorted(Comparator.comparing(each -> !each.total().meter().measured()))
            .toList();
    Table table =
        new Table(
            "Energy: " + totals(),
            "total",
            "kernels",
            "outside",
            "unattributed",
            "mean",
            "idle",
            "<meter");
    Set<String> notes = new LinkedHashSet<>();
    for (EnergyTotals.MeterTotal each : meters.subList(0, Math.min(LISTED_METERS, meters.size()))) {
      MeterShare share = each.total();
      String host = each.host().isEmpty() ? "all nodes" : DisplayNames.brief(each.host());
      String name = DisplayNames.brief(share.meter().name()) + (severalHosts ? " on " + host : "");
      addMeter(table, name, share);
      notes.addAll(notesOn(each));
    }
    if (meters.stream()
        .anyMatch(each -> each.total().meter().measured() && each.total().meteredNs() > 0)) {
      notes.add("A meter sees all that runs on its device, other users' work too.");
    }
    notes.forEach(note -> table.footnote(DisplayNames.printable(note)));
    return table.render();
  }

  private String totals() {
    StringJoiner text = new StringJoiner("; apart from that, ").setEmptyValue("no readings");
    for (boolean measured : new boolean[] {true, false}) {
      energy
          .total(measured)
          .ifPresent(
              total ->
                  text.add(
                      Units.energy(total.microjoules())
                          + (measured ? " measured (" : " modelled (")
                          + Units.power(total.watts())
                          + ", EDP "
                          + Units.energyDelay(total.jouleSeconds())
                          + (energy.isIncomplete(measured) ? ") [gap]" : ")")));
    }
    return text.toString();
  }

  private static void addMeter(Table table, String name, MeterShare share) {
    if (share.meteredNs() == 0) {
      table.row("-", "", "", "", "", "", name + "  [no readings]");
      return;
    }
    long wholeNs = share.meteredNs() + share.gapNs();
    boolean counted = share.meter().counted();
    Long idleMilliwatts = share.idleMilliwatts();
    table.row(
        Units.energy(share.microjoules()),
        counted ? Units.energy(share.kernelMicrojoules()) : "",
        counted ? Units.energy(share.outsideMicrojoules()) : "",
        counted && share.unattributedMicrojoules() > 0
            ? Units.energy(share.unattributedMicrojoules())
            : "",
        Units.power(EnergyTotals.Amount.of(share).watts()),
        idleMilliwatts == null ? "" : Units.power(idleMilliwatts / 1e3),
        name
            + (share.meter().measured() ? "" : "  [modelled]")
            + (counted ? "" : "  [overlaps others; not in the total]")
            + (share.isIncomplete()
                ? "  [gap: " + Units.percent(share.gapNs(), wholeNs) + " of the time]"
                : ""));
  }

  private static List<String> notesOn(EnergyTotals.MeterTotal each) {
    MeterShare share = each.total();
    String name = share.meter().name();
    List<String> notes = new ArrayList<>();
    if (!share.meter().measured()) {
      notes.add(name + ": " + share.meter().description() + "; divided by time.");
    }
    if (!share.failure().isEmpty()) {
      notes.add(name + ": " + share.failure() + ". See kymo doctor.");
    } else if (share.isIncomplete()) {
      notes.add("gap: the job started before a meter's first reading, or ended after its last.");
    }
    if (share.meter().counted() && share.unattributedMicrojoules() > 0) {
      notes.add(
          "unattributed: drawn above the GPU's power limit, or while kernels were only launched or dropped.");
    }
    if (each.sharedByRuns()) {
      notes.add(
          name + ": jobs read it at the same time. It counts once here, but in each job's rows.");
    }
    return notes;
  }

  private String rows(String title, Predicate<Kind> kinds) {
    Set<TimingRow.Key> timed =
        summary.rows(kinds).stream().map(MergedRow::key).collect(Collectors.toSet());
    List<EnergyRow> all = energy.rows().stream().filter(row -> timed.contains(row.key())).toList();
    List<EnergyRow> listed =
        new ArrayList<>(all.stream().filter(EnergyRow::measured).limit(LISTED_ROWS).toList());
    all.stream().filter(row -> !row.measured()).limit(LISTED_ROWS / 2).forEach(listed::add);
    DisplayNames names = new DisplayNames(listed.stream().map(EnergyTables::nameOf).toList());
    Table table = new Table(title, "energy", "above idle", "mean", "likely range", "EDP", "<name");
    for (EnergyRow row : listed) {
      EnergyTotals.Amount amount = EnergyTotals.Amount.of(row);
      String name =
          names.of(nameOf(row))
              + (!row.measured() ? "  [modelled]" : row.apportioned() ? "  [by time]" : "")
              + (row.isIncomplete() ? "  [gap]" : "");
      if (row.meteredNs() == 0) {
        table.row("-", "", "", "", "", name);
        continue;
      }
      Long aboveIdle = row.aboveIdleMicrojoules();
      table.row(
          Units.energy(amount.microjoules()),
          aboveIdle == null ? "" : Units.energy(aboveIdle),
          Units.power(amount.watts()),
          row.measured() && !row.isIncomplete()
              ? Units.power(row.lowWatts()) + " to " + Units.power(row.highWatts())
              : "",
          Units.energyDelay(amount.jouleSeconds()),
          name);
    }
    if (all.size() > listed.size()) {
      table.footnote(
          "... and " + Units.count(all.size() - listed.size()) + " more; --csv lists all");
    }
    if (listed.stream().anyMatch(row -> row.measured() && row.apportioned())) {
      table.footnote(
          "by time: the readings cannot tell it from the work around it."
              + (kinds.test(Kind.FOR) ? together() : ""));
    }
    return table.render();
  }

  private static String nameOf(EnergyRow row) {
    return row.key().kind() == Kind.REGION ? row.key().path().toString() : row.key().name();
  }

  private String together() {
    return energy.meters().stream()
        .map(EnergyTotals.MeterTotal::total)
        .filter(share -> share.meter().measured())
        .map(MeterShare::apportioned)
        .filter(Objects::nonNull)
        .reduce(Estimate::plus)
        .map(
            group ->
                " Such kernels drew %s together (%s to %s)."
                    .formatted(
                        Units.energy(group.microjoules()),
                        Units.energy(group.lowMicrojoules()),
                        Units.energy(group.highMicrojoules())))
        .orElse("");
  }

  private String processes() {
    boolean measured = energy.total(true).isPresent();
    List<Map.Entry<ProcessSummary, EnergyTotals.Amount>> amounts = new ArrayList<>();
    for (ProcessSummary process : summary.processes()) {
      EnergyTotals.of(process.energy())
          .total(measured)
          .ifPresent(total -> amounts.add(Map.entry(process, total)));
    }
    if (amounts.size() < 2) {
      return "";
    }
    amounts.sort(Comparator.comparingLong(entry -> -entry.getValue().microjoules()));
    Table table =
        new Table(
            (measured ? "Measured" : "Modelled") + " energy per process",
            "energy",
            "mean",
            "EDP",
            "<process");
    for (Map.Entry<ProcessSummary, EnergyTotals.Amount> entry :
        amounts.subList(0, Math.min(LISTED_ROWS, amounts.size()))) {
      EnergyTotals.Amount amount = entry.getValue();
      table.row(
          Units.energy(amount.microjoules()),
          Units.power(amount.watts()),
          Units.energyDelay(amount.jouleSeconds()),
          Units.process(entry.getKey().process())
              + (isMostlyApportioned(entry.getKey()) ? "  [by time]" : ""));
    }
    if (amounts.size() > LISTED_ROWS) {
      table.footnote(
          "... and " + Units.count(amounts.size() - LISTED_ROWS) + " more; --summary lists all");
    }
    return table.render();
  }

  private static boolean isMostlyApportioned(ProcessSummary process) {
    return process.energy().stream()
        .flatMap(window -> window.meters().stream())
        .anyMatch(
            share ->
                share.meter().measured()
                    && share.apportioned() != null
                    && share.apportioned().microjoules() > share.microjoules() / 2);
  }
}
