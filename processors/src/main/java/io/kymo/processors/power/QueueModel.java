package io.kymo.processors.power;

import io.kymo.events.Device;
import io.kymo.events.Fence;
import io.kymo.events.Kernel;
import io.kymo.events.KernelSample;
import io.kymo.events.Site;
import io.kymo.events.Timing;
import io.kymo.events.TimingRow;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Places sampled kernels in time. Each launch is taken to run after the one before it on its
 * device, for as long as its kernel's latest samples did. Every fence puts the model right again.
 */
final class QueueModel {
  /** What a sample still counts for after the next. */
  private static final double FADING = 0.95;

  private final Map<TimingRow.Key, Mean> kernels = new HashMap<>();

  /** By the device's index. */
  private final Map<Integer, Long> freeNs = new HashMap<>();

  private static final class Mean {
    double weightedNs;
    double weight;

    /** That of the launch that is about to end. */
    @Nullable KernelSample sample;
  }

  void add(KernelSample sample) {
    Mean mean = kernels.computeIfAbsent(TimingRow.Key.of(sample.site()), key -> new Mean());
    mean.weightedNs =
        FADING * mean.weightedNs + (double) sample.weight() * (double) sample.durationNs();
    mean.weight = FADING * mean.weight + (double) sample.weight();
    mean.sample = sample;
  }

  void add(Fence fence) {
    Device device = fence.site().device();
    if (device != null && !device.backend().isSynchronous()) {
      freeNs.replaceAll((index, ns) -> Math.min(ns, fence.timeNs() + fence.durationNs()));
    }
  }

  boolean isInUse() {
    return !kernels.isEmpty();
  }

  /** The launch as it probably ran; null if its kernel has had no sample. */
  @Nullable Kernel place(Site site, long launchedNs) {
    Mean mean = kernels.get(TimingRow.Key.of(site).timedAs(Timing.SAMPLED));
    Device device = site.device();
    if (mean == null || device == null) {
      return null;
    }
    KernelSample sample = mean.sample;
    mean.sample = null;
    long startNs =
        sample != null
            ? sample.timeNs()
            : Math.max(launchedNs, freeNs.getOrDefault(device.index(), launchedNs));
    long ns = sample != null ? sample.durationNs() : Math.round(mean.weightedNs / mean.weight);
    freeNs.put(device.index(), startNs + ns);
    return new Kernel(site.on(device, Timing.SAMPLED), startNs, ns, ns, false);
  }
}
