package io.kymo.events.codec;

import io.kymo.events.DeviceProgress;
import io.kymo.events.GpuUse;
import io.kymo.events.KernelSample;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Sampling;

/** The fields of device times and samples, each writer beside its reader. */
final class DeviceFields {
  private DeviceFields() {}

  static void writeSample(FieldWriter out, KernelSample sample) {
    PartFields.writeSite(out, sample.site());
    out.number("duration_ns", sample.durationNs());
    out.number("correction_ns", sample.correctionNs());
    out.number("weight", sample.weight());
  }

  static KernelSample readSample(FieldReader in, ProcessInfo process, long timeNs) {
    return new KernelSample(
        PartFields.readSite(in, process),
        timeNs,
        in.amount("duration_ns"),
        in.amount("correction_ns"),
        in.index("weight"));
  }

  static void writeSampling(FieldWriter out, Sampling sampling) {
    out.number("launches", sampling.launches());
    WindowFields.writeDurations(out, sampling.others());
    out.number("squared_weights", sampling.squaredWeights());
    out.number("correction_ns", sampling.correctionNs());
  }

  static Sampling readSampling(FieldReader in) {
    return new Sampling(
        in.amount("launches"),
        WindowFields.readDurations(in),
        in.amount("squared_weights"),
        in.amount("correction_ns"));
  }

  static void writeProgress(FieldWriter out, DeviceProgress progress) {
    out.number("known_ns", progress.knownNs());
    out.number("untimed", progress.untimed());
    out.number("untimed_since_ns", progress.untimedSinceNs());
    out.objects("gpus", progress.gpus(), DeviceFields::writeGpu);
  }

  static DeviceProgress readProgress(FieldReader in, ProcessInfo process, long timeNs) {
    return new DeviceProgress(
        process,
        timeNs,
        in.number("known_ns"),
        in.amount("untimed"),
        in.number("untimed_since_ns"),
        in.objects("gpus", DeviceFields::readGpu));
  }

  static void writeGpu(FieldWriter out, GpuUse use) {
    out.text("gpu", use.gpu());
    out.number("busy_ns", use.busyNs());
  }

  static GpuUse readGpu(FieldReader in) {
    return new GpuUse(in.text("gpu"), in.amount("busy_ns"));
  }
}
