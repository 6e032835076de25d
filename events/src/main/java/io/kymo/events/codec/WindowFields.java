package io.kymo.events.codec;

import io.kymo.events.CopyRow;
import io.kymo.events.Counts;
import io.kymo.events.Durations;
import io.kymo.events.Kind;
import io.kymo.events.MemoryWindow;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Result;
import io.kymo.events.ResultWindow;
import io.kymo.events.SpaceUsage;
import io.kymo.events.Timing;
import io.kymo.events.TimingRow;
import io.kymo.events.TimingWindow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The fields of windows, which events and summaries share; each writer beside its reader. */
final class WindowFields {
  private WindowFields() {}

  static void writeTiming(FieldWriter out, TimingWindow window) {
    out.number("end_ns", window.endNs());
    writeCounts(out, window.counts());
    out.objects("rows", window.rows(), WindowFields::writeRow);
    out.objects("open", window.open(), PartFields::writeOpen);
    out.objects("gpus", window.gpus(), DeviceFields::writeGpu);
  }

  static TimingWindow readTiming(FieldReader in, ProcessInfo process, long timeNs) {
    return new TimingWindow(
        process,
        timeNs,
        in.number("end_ns"),
        readCounts(in),
        in.objects("rows", WindowFields::readRow),
        in.objects("open", PartFields::readOpen),
        in.has("gpus") ? in.objects("gpus", DeviceFields::readGpu) : List.of());
  }

  /** All but its end, which a summary states only once. */
  static void writeMemory(FieldWriter out, MemoryWindow window) {
    out.objects("copies", window.copies(), WindowFields::writeCopies);
    out.objects("spaces", window.spaces(), WindowFields::writeSpace);
  }

  static MemoryWindow readMemory(FieldReader in, ProcessInfo process, long timeNs, long endNs) {
    return new MemoryWindow(
        process,
        timeNs,
        endNs,
        in.objects("copies", WindowFields::readCopies),
        in.objects("spaces", WindowFields::readSpace));
  }

  static void writeCounts(FieldWriter out, Counts counts) {
    out.number("received", counts.received());
    out.number("dropped", counts.dropped());
    out.number("unmatched", counts.unmatched());
    out.objects(
        "blocked",
        List.copyOf(counts.blockedNs().entrySet()),
        (entry, wait) -> {
          entry.text("on", wait.getKey());
          entry.number("ns", wait.getValue());
        });
    out.number("untimed", counts.untimed());
  }

  static Counts readCounts(FieldReader in) {
    long received = in.amount("received");
    long dropped = in.amount("dropped");
    long unmatched = in.amount("unmatched");
    Map<String, Long> blocked = new HashMap<>();
    in.objects("blocked", entry -> Map.entry(entry.text("on"), entry.amount("ns")))
        .forEach(wait -> blocked.merge(wait.getKey(), wait.getValue(), Long::sum));
    return new Counts(received, dropped, unmatched, blocked, in.amountOrZero("untimed"));
  }

  static void writeKey(FieldWriter out, TimingRow.Key key) {
    out.choice("kind", key.kind());
    out.text("name", key.name());
    out.choice("timing", key.timing());
    out.path("regions", key.parent());
  }

  static TimingRow.Key readKey(FieldReader in) {
    return new TimingRow.Key(
        in.choice("kind", Kind.class),
        in.text("name"),
        in.choice("timing", Timing.class),
        in.path("regions"));
  }

  static void writeRow(FieldWriter out, TimingRow row) {
    writeKey(out, row.key());
    writeDurations(out, row.durations());
    out.number("self_ns", row.selfNs());
    out.number("incomplete", row.incomplete());
    out.optionalAmount("device_ns", row.deviceNs() > 0 ? row.deviceNs() : null);
    out.optionalObject("sampling", row.sampling(), DeviceFields::writeSampling);
  }

  static TimingRow readRow(FieldReader in) {
    return new TimingRow(
        readKey(in),
        readDurations(in),
        in.amount("self_ns"),
        in.amount("incomplete"),
        in.has("device_ns") ? Objects.requireNonNullElse(in.optionalAmount("device_ns"), 0L) : 0,
        in.has("sampling") ? in.optionalObject("sampling", DeviceFields::readSampling) : null);
  }

  static void writeDurations(FieldWriter out, Durations durations) {
    out.number("count", durations.count());
    out.number("total_ns", durations.totalNs());
    out.number("min_ns", durations.minNs());
    out.number("max_ns", durations.maxNs());
    out.numbers("histogram", durations.histogram());
  }

  static Durations readDurations(FieldReader in) {
    long count = in.amount("count");
    Durations durations =
        Durations.of(
            in.amount("total_ns"),
            in.amount("min_ns"),
            in.amount("max_ns"),
            in.numbers("histogram"));
    if (count != durations.count()) {
      throw new FormatException("a row's count is not the sum of its histogram");
    }
    return durations;
  }

  static void writeCopies(FieldWriter out, CopyRow row) {
    out.text("from_space", row.fromSpace());
    out.text("to_space", row.toSpace());
    out.choice("timing", row.timing());
    out.number("count", row.count());
    out.number("bytes", row.bytes());
    out.number("total_ns", row.totalNs());
  }

  private static CopyRow readCopies(FieldReader in) {
    return new CopyRow(
        in.text("from_space"),
        in.text("to_space"),
        in.choice("timing", Timing.class),
        in.amount("count"),
        in.amount("bytes"),
        in.amount("total_ns"));
  }

  static void writeSpace(FieldWriter out, SpaceUsage use) {
    out.text("space", use.space());
    out.number("peak_bytes", use.peakBytes());
    out.number("live_bytes", use.liveBytes());
    out.number("live_allocations", use.liveAllocations());
    out.number("allocations", use.allocations());
    out.number("unknown_frees", use.unknownFrees());
    out.objects("largest_at_peak", use.largestAtPeak(), WindowFields::writeView);
    out.objects("largest_live", use.largestLive(), WindowFields::writeView);
  }

  private static SpaceUsage readSpace(FieldReader in) {
    return new SpaceUsage(
        in.text("space"),
        in.amount("peak_bytes"),
        in.amount("live_bytes"),
        in.amount("live_allocations"),
        in.amount("allocations"),
        in.amount("unknown_frees"),
        in.objects("largest_at_peak", WindowFields::readView),
        in.objects("largest_live", WindowFields::readView));
  }

  private static void writeView(FieldWriter out, SpaceUsage.View view) {
    out.text("label", view.label());
    out.number("bytes", view.bytes());
  }

  private static SpaceUsage.View readView(FieldReader in) {
    return new SpaceUsage.View(in.text("label"), in.amount("bytes"));
  }

  static void writeResults(FieldWriter out, ResultWindow window) {
    out.number("end_ns", window.endNs());
    out.text("processor", window.processor());
    out.number("count", window.count());
    out.objects("latest", window.latest(), WindowFields::writeResult);
  }

  static void writeResult(FieldWriter out, Result result) {
    out.number("time_ns", result.timeNs());
    out.map("fields", result.fields());
  }

  static ResultWindow readResults(FieldReader in, ProcessInfo process, long timeNs) {
    long endNs = in.number("end_ns");
    String processor = in.text("processor");
    return new ResultWindow(
        process,
        timeNs,
        endNs,
        processor,
        in.amount("count"),
        in.objects(
            "latest",
            entry ->
                new Result.Plain(
                    process, entry.number("time_ns"), processor, entry.map("fields"))));
  }
}
