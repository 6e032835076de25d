package io.kymo.processors.power;

import io.kymo.events.Device;
import io.kymo.events.Kind;
import io.kymo.events.RegionPath;
import io.kymo.events.Site;
import io.kymo.events.Timing;
import io.kymo.events.TimingRow;
import org.jspecify.annotations.Nullable;

/** One thing that a process spends time in. */
final class Activity {
  /** In place of a GPU's index. */
  static final int HOST = -1;

  static final int EVERYWHERE = -2;

  enum Role {
    KERNEL,
    /** Fitted like a kernel, but counted as outside them. */
    COPY,
    REGION,
    /** Time in which it is not known what ran. */
    UNKNOWN
  }

  final Role role;
  final TimingRow.Key key;

  /** The regions around work; for a region, its own path. */
  final RegionPath path;

  final int device;

  /** The instance of its site that came last. */
  @Nullable Site site;

  /** Where its latest time was added. */
  @Nullable Slice slice;

  int entry;

  /** By the ledger's number. */
  @Nullable Posting[] postings = new Posting[0];

  /** A copy that names no device and is not on the host is taken to be on the newest GPU. */
  Activity(Site site, int latestGpu) {

    key = TimingRow.Key.of(site);
    role =
        site.kind() == Kind.REGION
            ? Role.REGION
            : site.kind() == Kind.COPY ? Role.COPY : Role.KERNEL;
    path = role == Role.REGION ? key.path() : site.regions();
    device =
        switch (role) {
          case KERNEL -> deviceOf(site.device());
          case COPY ->
              site.timing() == Timing.HOST
                  ? HOST
                  : site.device() == null ? latestGpu : deviceOf(site.device());
          default -> EVERYWHERE;
        };
  }

  /** Unknown time on a device. */
  Activity(int device) {
    this.device = device;

    key = TimingRow.Key.ofRegion(RegionPath.ROOT);
    role = Role.UNKNOWN;
    path = RegionPath.ROOT;
  }

  private static int deviceOf(@Nullable Device device) {
    return device == null
            || device.backend().isSynchronous()
            || device.backend() == Device.Backend.HPX
        ? HOST
        : device.index();
  }
}
