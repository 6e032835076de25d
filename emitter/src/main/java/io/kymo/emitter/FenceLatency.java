package io.kymo.emitter;

import io.kymo.events.Kind;
import java.util.Arrays;

/**
 * Learns how much of a fenced time is not the kernel's. That is the launch call, about as long
 * again for the device to start and to signal its end, and the fence: 10 µs on an H100.
 */
final class FenceLatency {
  /** A longer launch is busy on the host, which says nothing of the device's delay. */
  private static final long LAUNCH_LIMIT_NS = 10_000;

  private final Median launchNs = new Median();
  private final Median fenceNs = new Median();

  void learn(FencedLaunch launch, Kind kind) {
    fenceNs.add(launch.idleFenceNs());
    if (kind == Kind.FOR) {
      launchNs.add(launch.returnedEarly() ? Math.min(launch.launchNs(), LAUNCH_LIMIT_NS) : 0);
    }
  }

  long typicalNs() {
    return 2 * launchNs.value + fenceNs.value;
  }

  /** The kernel's own time. A first launch may have spent milliseconds on loading its code. */
  long deviceNs(FencedLaunch launch, boolean isFirst) {
    long ns = launch.fencedNs() - typicalNs();
    return Math.max(
        0, isFirst && launch.returnedEarly() ? ns + launchNs.value - launch.launchNs() : ns);
  }

  /** Of the latest values; the lower of two. */
  private static final class Median {
    long value;
    private final long[] latest = new long[31];
    private long count;

    void add(long ns) {
      latest[(int) (count++ % latest.length)] = ns;
      long[] sorted = Arrays.copyOf(latest, (int) Math.min(count, latest.length));
      Arrays.sort(sorted);
      value = sorted[(sorted.length - 1) / 2];
    }
  }
}
