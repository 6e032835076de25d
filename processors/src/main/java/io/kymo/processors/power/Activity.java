package io.kymo.processors.power;

import io.kymo.events.Device;
import io.kymo.events.RegionPath;
import io.kymo.events.TimingRow;
import org.jspecify.annotations.Nullable;

/** One thing that a process spends time in. */
final class Activity {
  /** In place of a GPU's index. */
  static final int HOST = -1;

  static final int EVERYWHERE = -2;

  enum Role {
    /** A kernel that has a row. */
    KERNEL,
    /** A copy, or a kernel that is filtered out: fitted, but counted as outside kernels. */
    OTHER_WORK,
    REGION,
    /** Time in which it is not known what ran. */
    UNKNOWN
  }

  final Role role;
  final TimingRow.Key key;

  /** The regions around work; for a region, its own path. */
  final RegionPath path;

  final int device;

  /** Where its latest time was added. */
  @Nullable Slice slice;

  int entry;

  /** By the ledger's number. */
  @Nullable Posting[] postings = new Posting[0];

  Activity(Role role, TimingRow.Key key, RegionPath path, int device) {
    this.role = role;
    this.key = key;
    this.path = path;
    this.device = device;
  }

  static Activity unknown(int device) {
    return new Activity(
        Role.UNKNOWN, TimingRow.Key.ofRegion(RegionPath.ROOT), RegionPath.ROOT, device);
  }

  static int deviceOf(@Nullable Device device) {
    return device == null
            || device.backend().isSynchronous()
            || device.backend() == Device.Backend.HPX
        ? HOST
        : device.index();
  }
}
