package io.kymo.events.codec;

import io.kymo.events.EnergyRow;
import io.kymo.events.EnergyWindow;
import io.kymo.events.Estimate;
import io.kymo.events.Meter;
import io.kymo.events.MeterShare;
import io.kymo.events.PowerSample;
import io.kymo.events.ProcessInfo;
import io.kymo.events.summary.EnergyTotals;

/** The stored fields of samples and energy windows, each writer beside its reader. */
final class EnergyFields {
  private EnergyFields() {}

  static void writeSample(FieldWriter out, PowerSample sample) {
    out.text("run", sample.run());
    out.number("sequence", sample.sequence());
    out.texts("members", sample.members());
    out.flag("last", sample.last());
    out.objects(
        "meters",
        sample.meters(),
        (entry, readings) -> {
          writeMeter(entry, readings.meter());
          entry.objects("steps", readings.steps(), EnergyFields::writeStep);
          entry.text("failure", readings.failure());
        });
  }

  static PowerSample readSample(FieldReader in, ProcessInfo process, long timeNs) {
    return new PowerSample(
        process,
        timeNs,
        in.text("run"),
        in.amount("sequence"),
        in.texts("members"),
        in.flag("last"),
        in.objects(
            "meters",
            entry ->
                new PowerSample.Readings(
                    readMeter(entry),
                    entry.objects("steps", EnergyFields::readStep),
                    entry.text("failure"))));
  }

  private static void writeStep(FieldWriter out, PowerSample.Step step) {
    out.number("time_ns", step.timeNs());
    out.number("end_ns", step.endNs());
    out.number("energy_uj", step.microjoules());
    out.optionalAmount("power_mw", step.milliwatts());
  }

  private static PowerSample.Step readStep(FieldReader in) {
    return new PowerSample.Step(
        in.number("time_ns"),
        in.number("end_ns"),
        in.amount("energy_uj"),
        in.optionalAmount("power_mw"));
  }

  private static void writeMeter(FieldWriter out, Meter meter) {
    out.text("name", meter.name());
    out.choice("part", meter.part());
    out.text("description", meter.description());
    out.flag("measured", meter.measured());
    out.flag("counted", meter.counted());
    out.texts("gpu_ids", meter.gpuIds());
    out.number("averaging_ns", meter.averagingNs());
    out.optionalAmount("limit_mw", meter.limitMilliwatts());
  }

  private static Meter readMeter(FieldReader in) {
    return new Meter(
        in.text("name"),
        in.choice("part", Meter.Part.class),
        in.text("description"),
        in.flag("measured"),
        in.flag("counted"),
        in.texts("gpu_ids"),
        in.amount("averaging_ns"),
        in.optionalAmount("limit_mw"));
  }

  static void writeWindow(FieldWriter out, EnergyWindow window) {
    out.number("end_ns", window.endNs());
    out.text("run", window.run());
    out.objects("meters", window.meters(), EnergyFields::writeShare);
    out.objects("rows", window.rows(), EnergyFields::writeRow);
  }

  static EnergyWindow readWindow(FieldReader in, ProcessInfo process, long timeNs) {
    return new EnergyWindow(
        process,
        timeNs,
        in.number("end_ns"),
        in.text("run"),
        in.objects("meters", EnergyFields::readShare),
        in.objects("rows", EnergyFields::readRow));
  }

  /** For totals without hosts. */
  static void writeTotals(FieldWriter out, EnergyTotals totals) {
    out.number("start_us", totals.startUnixUs());
    out.number("end_us", totals.endUnixUs());
    out.objects("meters", totals.meters(), (entry, meter) -> writeShare(entry, meter.total()));
    out.objects("rows", totals.rows(), EnergyFields::writeRow);
  }

  static EnergyTotals readTotals(FieldReader in) {
    return new EnergyTotals(
        in.number("start_us"),
        in.number("end_us"),
        in.objects("meters", entry -> new EnergyTotals.MeterTotal("", readShare(entry), false)),
        in.objects("rows", EnergyFields::readRow));
  }

  private static void writeShare(FieldWriter out, MeterShare share) {
    writeMeter(out, share.meter());
    out.number("metered_ns", share.meteredNs());
    out.number("gap_ns", share.gapNs());
    out.number("kernel_uj", share.kernelMicrojoules());
    out.number("outside_uj", share.outsideMicrojoules());
    out.number("unattributed_uj", share.unattributedMicrojoules());
    out.optionalObject("apportioned", share.apportioned(), EnergyFields::writeEstimate);
    out.optionalAmount("idle_mw", share.idleMilliwatts());
    out.optionalAmount("latest_mw", share.latestMilliwatts());
    out.text("failure", share.failure());
  }

  private static MeterShare readShare(FieldReader in) {
    return new MeterShare(
        readMeter(in),
        in.amount("metered_ns"),
        in.amount("gap_ns"),
        in.amount("kernel_uj"),
        in.amount("outside_uj"),
        in.amount("unattributed_uj"),
        in.optionalObject("apportioned", EnergyFields::readEstimate),
        in.optionalAmount("idle_mw"),
        in.optionalAmount("latest_mw"),
        in.text("failure"));
  }

  private static void writeRow(FieldWriter out, EnergyRow row) {
    WindowFields.writeKey(out, row.key());
    out.flag("measured", row.measured());
    out.number("metered_ns", row.meteredNs());
    out.number("missed_ns", row.missedNs());
    writeEstimate(out, row.energy());
    out.optionalAmount("above_idle_uj", row.aboveIdleMicrojoules());
    out.flag("apportioned", row.apportioned());
  }

  private static EnergyRow readRow(FieldReader in) {
    return new EnergyRow(
        WindowFields.readKey(in),
        in.flag("measured"),
        in.amount("metered_ns"),
        in.amount("missed_ns"),
        readEstimate(in),
        in.optionalAmount("above_idle_uj"),
        in.flag("apportioned"));
  }

  private static void writeEstimate(FieldWriter out, Estimate estimate) {
    out.number("energy_uj", estimate.microjoules());
    out.number("low_uj", estimate.lowMicrojoules());
    out.number("high_uj", estimate.highMicrojoules());
  }

  private static Estimate readEstimate(FieldReader in) {
    return new Estimate(in.amount("energy_uj"), in.amount("low_uj"), in.amount("high_uj"));
  }
}
