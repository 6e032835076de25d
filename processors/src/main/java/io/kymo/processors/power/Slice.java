package io.kymo.processors.power;

import java.util.Arrays;

/**
 * What one process did in 5 ms. Kernels are summed into slices as they come, so that nothing after
 * that costs more for having more launches.
 */
final class Slice {
  static final long NS = 5_000_000;
  static final double SECONDS = NS / 1e9;

  final long startNs;
  Activity[] activities = new Activity[4];
  long[] busyNs = new long[4];
  int size;

  private long hostNs = -1;

  /** Whether it holds anything on a GPU, or unknown time. */
  boolean hasMore;

  Slice(long index) {
    startNs = index * NS;
  }

  static long indexOf(long timeNs) {
    return Math.floorDiv(timeNs, NS);
  }

  /** Gives the activity an entry. */
  void open(Activity activity) {
    if (size == activities.length) {
      activities = Arrays.copyOf(activities, 2 * size);
      busyNs = Arrays.copyOf(busyNs, 2 * size);
    }
    activity.slice = this;
    activity.entry = size;
    activities[size++] = activity;
    hasMore |= activity.device != Activity.HOST && activity.role != Activity.Role.REGION;
  }

  /** The time of all work on the host. It is added up once, for all the host's meters. */
  long hostNs() {
    if (hostNs < 0) {
      hostNs = 0;
      for (int i = 0; i < size; i++) {
        hostNs += activities[i].device == Activity.HOST ? busyNs[i] : 0;
      }
    }
    return hostNs;
  }
}
