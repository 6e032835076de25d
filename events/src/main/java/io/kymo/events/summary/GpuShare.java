package io.kymo.events.summary;

import io.kymo.events.Amounts;
import io.kymo.events.GpuUse;
import io.kymo.events.Tick;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;

/**
 * How busy one GPU was with the processes' work, with overlap counted once.
 *
 * @param wallNs from the first start to the last end of the processes that used it, added over jobs
 */
public record GpuShare(String host, String gpu, long busyNs, long wallNs) {
  /** By host and GPU. */
  static List<GpuShare> of(List<ProcessSummary> processes) {
    Map<List<String>, List<ProcessSummary>> users = new HashMap<>();
    for (ProcessSummary summary : processes) {
      for (GpuUse use : summary.timing().gpus()) {
        users
            .computeIfAbsent(List.of(summary.process().host(), use.gpu()), key -> new ArrayList<>())
            .add(summary);
      }
    }
    List<GpuShare> shares = new ArrayList<>();
    users.forEach(
        (key, its) ->
            shares.add(new GpuShare(key.get(0), key.get(1), busyNs(key.get(1), its), wallNs(its))));
    shares.sort(Comparator.comparing(GpuShare::host).thenComparing(GpuShare::gpu));
    return shares;
  }

  private static long busyNs(String gpu, List<ProcessSummary> users) {
    return users.stream()
        .flatMap(user -> user.timing().gpus().stream())
        .filter(use -> use.gpu().equals(gpu))
        .mapToLong(GpuUse::busyNs)
        .reduce(0, Amounts::plus);
  }

  private static long wallNs(List<ProcessSummary> users) {
    long epochSeconds = users.get(0).process().epochSeconds();
    Map<String, LongSummaryStatistics> jobs = new HashMap<>();
    for (ProcessSummary user : users) {
      long shiftNs = (user.process().epochSeconds() - epochSeconds) * Tick.PERIOD_NS;
      LongSummaryStatistics times =
          jobs.computeIfAbsent(user.process().job(), job -> new LongSummaryStatistics());
      times.accept(user.timing().timeNs() + shiftNs);
      times.accept(user.timing().endNs() + shiftNs);
    }
    return jobs.values().stream().mapToLong(times -> times.getMax() - times.getMin()).sum();
  }

  /** From 0 to 1. */
  public double share() {
    return Math.min(1, (double) busyNs / (double) Math.max(1, wallNs));
  }
}
