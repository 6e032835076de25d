package io.kymo.events;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Time in which a GPU ran a process's kernels or copies. A moment counts once, however many streams
 * ran in it; where a job's processes share a GPU, it counts for the one that reported it first.
 *
 * @param gpu its PCI address, or else what the process knows it by
 */
public record GpuUse(String gpu, long busyNs) {
  /** One entry per GPU, in order of name. */
  public static List<GpuUse> sum(List<GpuUse> some, List<GpuUse> more) {
    Map<String, Long> busyNs = new TreeMap<>();
    for (List<GpuUse> uses : List.of(some, more)) {
      for (GpuUse use : uses) {
        busyNs.merge(use.gpu, use.busyNs, Amounts::plus);
      }
    }
    List<GpuUse> sums = new ArrayList<>();
    for (Map.Entry<String, Long> gpu : busyNs.entrySet()) {
      sums.add(new GpuUse(gpu.getKey(), gpu.getValue()));
    }
    return sums;
  }
}
