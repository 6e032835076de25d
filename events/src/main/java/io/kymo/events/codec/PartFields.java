package io.kymo.events.codec;

import io.kymo.events.DeepCopy;
import io.kymo.events.Device;
import io.kymo.events.Kind;
import io.kymo.events.OpenWork;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Site;
import io.kymo.events.Timing;

/** The fields of the values inside events, each writer beside its reader. */
final class PartFields {
  private PartFields() {}

  static void writeProcess(FieldWriter out, ProcessInfo process) {
    out.text("id", process.id());
    out.text("host", process.host());
    out.number("pid", process.pid());
    out.text("job", process.job());
    out.optionalNumber("rank", process.rank());
    out.optionalNumber("ranks", process.ranks());
    out.number("epoch_s", process.epochSeconds());
  }

  static ProcessInfo readProcess(FieldReader in) {
    return new ProcessInfo(
        in.text("id"),
        in.text("host"),
        in.number("pid"),
        in.text("job"),
        in.optionalNumber("rank"),
        in.optionalNumber("ranks"),
        in.number("epoch_s"));
  }

  static void writeSite(FieldWriter out, Site site) {
    out.number("thread", site.thread());
    out.choice("kind", site.kind());
    out.text("name", site.name());
    out.path("regions", site.regions());
    out.optionalObject("device", site.device(), PartFields::writeDevice);
    out.choice("timing", site.timing());
  }

  static Site readSite(FieldReader in, ProcessInfo process) {
    return new Site(
        process,
        in.index("thread"),
        in.choice("kind", Kind.class),
        in.text("name"),
        in.path("regions"),
        in.optionalObject("device", PartFields::readDevice),
        in.choice("timing", Timing.class));
  }

  private static void writeDevice(FieldWriter out, Device device) {
    out.choice("backend", device.backend());
    out.number("index", device.index());
    out.number("instance", device.instance());
    out.optionalNumber("stream", device.stream());
  }

  private static Device readDevice(FieldReader in) {
    return new Device(
        in.choice("backend", Device.Backend.class),
        in.index("index"),
        in.index("instance"),
        in.has("stream") ? in.optionalNumber("stream") : null);
  }

  /** What a copy has beyond any span. */
  static void writeCopy(FieldWriter out, DeepCopy copy) {
    DeepCopy.Transfer transfer = copy.transfer();
    out.text("from_space", transfer.fromSpace());
    out.text("from_label", transfer.fromLabel());
    out.text("to_space", transfer.toSpace());
    out.text("to_label", transfer.toLabel());
    out.number("bytes", transfer.bytes());
    out.number("kernel_ns", copy.kernelNs());
  }

  static DeepCopy.Transfer readTransfer(FieldReader in) {
    return new DeepCopy.Transfer(
        in.text("from_space"),
        in.text("from_label"),
        in.text("to_space"),
        in.text("to_label"),
        in.amount("bytes"));
  }

  static void writeOpen(FieldWriter out, OpenWork open) {
    out.number("thread", open.thread());
    out.choice("kind", open.kind());
    out.text("name", open.name());
    out.number("since_ns", open.sinceNs());
    out.optionalObject("device", open.device(), PartFields::writeDevice);
    if (open.device() != null) {
      out.choice("timing", open.timing());
    }
  }

  static OpenWork readOpen(FieldReader in) {
    int thread = in.index("thread");
    Kind kind = in.choice("kind", Kind.class);
    String name = in.text("name");
    long sinceNs = in.number("since_ns");
    Device device = in.has("device") ? in.optionalObject("device", PartFields::readDevice) : null;
    Timing timing = device == null ? Timing.HOST : in.choice("timing", Timing.class);
    return new OpenWork(thread, kind, name, sinceNs, device, timing);
  }
}
