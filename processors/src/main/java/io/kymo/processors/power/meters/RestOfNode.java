package io.kymo.processors.power.meters;

import io.kymo.events.Meter;
import io.kymo.events.PowerSample;
import io.kymo.events.Tick;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;

/** Makes a whole node's meter stand in for the CPU's, by taking out what the GPUs' meters count. */
final class RestOfNode {
  /** By GPU. Those are read on another thread than the node. */
  private final Map<String, Long> latestMilliwatts = new ConcurrentHashMap<>();

  private final AtomicLong gpuMicrojoules = new AtomicLong();
  private long takenMicrojoules;
  private long latestNs = Long.MIN_VALUE;

  private RestOfNode() {}

  /** The GPUs, and the node without them. */
  static List<Found> of(Found node, List<Found> gpus) {
    RestOfNode rest = new RestOfNode();
    List<Found> all = new ArrayList<>();
    boolean anyTaken = false;
    for (Found gpu : gpus) {
      boolean taken = gpu.works() && gpu.meter().counted();
      anyTaken |= taken;
      all.add(
          taken
              ? adjusted(
                  gpu,
                  gpu.meter(),
                  step -> rest.note(gpu.meter().description() + gpu.meter().name(), step))
              : gpu);
    }
    Meter meter =
        node.meter().withName("rest-of-node", node.meter().description() + ", less the GPUs");
    all.add(anyTaken ? adjusted(node, meter, rest::subtract) : node);
    return all;
  }

  private static Found adjusted(Found found, Meter meter, UnaryOperator<PowerSample.Step> change) {
    return new Found(new Found.Adjusted(found.gauge(), meter, change), found.socket(), "");
  }

  private PowerSample.Step note(String gpu, PowerSample.Step step) {
    latestMilliwatts.put(
        gpu,
        Math.round(1e6 * (double) step.microjoules() / (double) (step.endNs() - step.timeNs())));
    gpuMicrojoules.addAndGet(step.microjoules());
    return step;
  }

  /** The meters are read at different times, so a difference below 0 is carried forward. */
  private PowerSample.Step subtract(PowerSample.Step step) {
    long ns = step.endNs() - step.timeNs();
    long gpuMilliwatts = latestMilliwatts.values().stream().mapToLong(Long::longValue).sum();
    // After a gap, and beyond the drift of two steps, the GPUs' energy is of a time that is past.
    long dueMicrojoules =
        gpuMilliwatts * (step.timeNs() == latestNs ? 2 * ns + Tick.PERIOD_NS : ns) / 1_000_000;
    takenMicrojoules = Math.max(takenMicrojoules, gpuMicrojoules.get() - dueMicrojoules);
    latestNs = step.endNs();
    long taken = Math.max(0, Math.min(step.microjoules(), gpuMicrojoules.get() - takenMicrojoules));
    takenMicrojoules += taken;
    Long milliwatts = step.milliwatts();
    return new PowerSample.Step(
        step.timeNs(),
        step.endNs(),
        step.microjoules() - taken,
        milliwatts == null ? null : Math.max(0, milliwatts - gpuMilliwatts));
  }
}
