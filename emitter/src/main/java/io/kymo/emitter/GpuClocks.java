package io.kymo.emitter;

import io.kymo.events.GpuUse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The busy time of one process's GPUs. */
final class GpuClocks {
  /** Shared by the job's processes on this node, so that their overlap too counts once. */
  private final Map<String, BusyTime> ofJob;

  private final Map<Integer, String> ids = new HashMap<>();
  private final Map<String, Long> unstatedNs = new TreeMap<>();

  GpuClocks(Map<String, BusyTime> ofJob) {
    this.ofJob = ofJob;
  }

  void name(int index, String id) {
    if (!id.isEmpty()) {
      ids.put(index, id);
    }
  }

  /** The times must be on a clock that all processes share. */
  void add(int index, long startNs, long endNs) {
    String id = ids.computeIfAbsent(index, String::valueOf);
    long newNs = ofJob.computeIfAbsent(id, any -> new BusyTime()).add(startNs, endNs);
    unstatedNs.merge(id, newNs, Long::sum);
  }

  /** What has been added since the last call. */
  List<GpuUse> take() {
    List<GpuUse> uses = new ArrayList<>();
    unstatedNs.forEach((id, ns) -> uses.add(new GpuUse(id, ns)));
    unstatedNs.clear();
    return uses;
  }
}
