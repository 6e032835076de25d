package io.kymo.emitter;

import io.kymo.events.Device;
import io.kymo.events.KernelSample;
import io.kymo.events.Kind;
import io.kymo.events.Site;
import io.kymo.events.Timing;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decodes the records that tell of a device's work, which are no callbacks. */
final class DeviceDecoder {
  private final Pairer pairer;
  private final NameTable names;
  private final Steering steering;
  private final FenceLatency latency = new FenceLatency();
  private final long monotonicToEventNs;

  DeviceDecoder(Pairer pairer, NameTable names, Steering steering, long monotonicToEventNs) {
    this.pairer = pairer;
    this.names = names;
    this.steering = steering;
    this.monotonicToEventNs = monotonicToEventNs;
  }

  /** The lane is that of the record's thread, if it has one yet. */
  void decode(int type, @Nullable Lane lane, Payload in) {
    switch (type) {
      case Records.SUBMIT -> {
        long call = in.number();
        boolean placed = (call & Records.SUBMIT_PLACED) != 0;
        if (!placed || lane != null) {
          pairer
              .joiner()
              .submit(
                  placed ? lane : null, (int) call, (call & Records.SUBMIT_KERNEL) != 0, time(in));
        }
      }
      case Records.DEVICE_WORK -> {
        while (in.remainingWords() > 0) {
          decodeWork(in);
        }
      }
      case Records.SETTLED -> pairer.joiner().settle(time(in), in.number(), in.number() != 0);
      case Records.SAMPLE -> decodeSample(lane, in);
      default -> throw RecordDecoder.unknown(type);
    }
  }

  private long time(Payload in) {
    return in.number() + monotonicToEventNs;
  }

  private void decodeWork(Payload in) {
    long call = in.number();
    long place = in.number();
    long startNs = in.number();
    long endNs = Math.max(startNs, in.number());
    Device gpu = Device.fromKokkosId((int) place);
    Device device =
        new Device(gpu.backend(), gpu.index(), 0, (int) (place >>> 32) & Integer.MAX_VALUE);
    pairer.gpuClocks.add(device.index(), startNs, endNs);
    pairer
        .joiner()
        .addWork(
            (int) call,
            names.nativeKernel(call >>> 32),
            device,
            startNs + monotonicToEventNs,
            endNs - startNs);
  }

  private void decodeSample(@Nullable Lane lane, Payload in) {
    int index = lane == null ? -1 : lane.indexOf(in.number());
    if (lane == null || index < 0) {
      return;
    }
    Site site = lane.frame(index).site;
    int name = (int) Objects.checkIndex(in.number(), Records.NAME_NUMBER_LIMIT);
    long weight = 1 + Objects.checkIndex(in.number() - 1, Records.WEIGHT_LIMIT);
    boolean isFirst = in.number() != 0;
    FencedLaunch launch = new FencedLaunch(time(in), time(in), time(in), time(in), time(in));
    latency.learn(launch, site.kind());
    long deviceNs = latency.deviceNs(launch, isFirst);
    long correctionNs = Math.max(0, launch.fencedNs() - deviceNs);
    pairer.ledger.add(
        new KernelSample(
            site.on(site.device(), Timing.SAMPLED),
            launch.endNs() - deviceNs,
            deviceNs,
            correctionNs,
            weight));
    steering.addSample(name, launch, deviceNs, latency.typicalNs());
  }

  /** Tells the steering of a kernel or fence that has just begun. */
  void begin(Lane lane, Label label, int number) {
    if (label.isSampled) {
      steering.launch(number, 31 * Objects.hashCode(label.device) + lane.thread, lane.nowNs);
    } else if (label.kind == Kind.FENCE
        && label.device != null
        && !label.device.backend().isSynchronous()) {
      steering.await(lane.nowNs);
    }
  }

  /** Before the innermost work of the lane ends. */
  void end(Lane lane) {
    Frame frame = lane.depth() == 0 ? null : lane.frame(lane.depth() - 1);
    if (frame != null && frame.site.timing() == Timing.LAUNCH) {
      steering.endLaunch(frame.startNs, lane.nowNs);
    }
  }
}
