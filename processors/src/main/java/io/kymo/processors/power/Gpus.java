package io.kymo.processors.power;

import io.kymo.events.Meter;
import io.kymo.events.MeterShare;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds the meter of a GPU that a process knows by an index of its own. */
final class Gpus {
  private final List<Meter> meters = new ArrayList<>();

  void add(Meter meter) {
    if (!meter.gpuIds().isEmpty()) {
      meters.add(meter);
    }
  }

  /** A process that cannot name its GPU is matched only where there is no choice. */
  @Nullable Meter meterOf(Track track, int index) {
    // The partitions of an AMD GPU are numbered in place of its PCI function.
    String id = track.gpus.id(index).toLowerCase(Locale.ROOT).replaceFirst("(:..)\\.\\d$", "$1.0");
    List<Meter> matches =
        meters.stream().filter(meter -> id.isEmpty() || isNamed(meter, id)).toList();
    return matches.size() == 1 ? matches.get(0) : null;
  }

  private static boolean isNamed(Meter meter, String id) {
    return meter.gpuIds().stream()
        .map(known -> known.toLowerCase(Locale.ROOT))
        .anyMatch(known -> id.startsWith("gpu-") ? known.startsWith(id) : known.equals(id));
  }

  /** A gap for each GPU that the process has used by that time, and that has no meter. */
  List<MeterShare> unmetered(Track track, long endNs) {
    List<MeterShare> gaps = new ArrayList<>();
    for (int index : track.gpus.usedBy(endNs)) {
      if (meterOf(track, index) == null) {
        String id = track.gpus.id(index);
        Meter meter = Meter.of("gpu " + (id.isEmpty() ? index : id), Meter.Part.GPU, "none");
        gaps.add(
            new MeterShare(
                meter,
                0,
                endNs - track.startNs,
                0,
                0,
                0,
                null,
                null,
                null,
                "no meter was found for this GPU, or a cgroup hides it from the collector"));
      }
    }
    return gaps;
  }
}
