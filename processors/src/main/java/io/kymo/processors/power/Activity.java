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

  final @Nullable Site site;
  final Role role;
  final TimingRow.Key key;

  /** The regions around work; for a region, its own path. */
  final RegionPath path;

  final int device;

  /** Where its latest time was added. */
  @Nullable Slice slice;

  int entry;

  /** Whether it is a timed kernel that has run before, so that only its time is news. */
  boolean isPlain;

  /** The kernel that last followed it. Programs repeat themselves, so this saves a look-up. */
  Activity next = this;

  /** By the ledger's number. */
  @Nullable Posting[] postings = new Posting[0];

  /** A copy names no device, so one that is not on the host is taken to be on the latest GPU. */
  Activity(Site site, int latestGpu) {
    this.site = site;
    key = TimingRow.Key.of(site);
    role =
        site.kind() == Kind.REGION
            ? Role.REGION
            : site.kind() == Kind.COPY ? Role.COPY : Role.KERNEL;
    path = role == Role.REGION ? key.path() : site.regions();
    device =
        switch (role) {
          case KERNEL -> deviceOf(site.device());
          case COPY -> site.timing() == Timing.HOST ? HOST : latestGpu;
          default -> EVERYWHERE;
        };
  }

  /** Unknown time on a device. */
  Activity(int device) {
    this.device = device;
    site = null;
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
