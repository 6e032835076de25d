package io.kymo.events;

import org.jspecify.annotations.Nullable;

/**
 * The spans of one kernel, region, fence, section or pair of copied spaces.
 *
 * @param selfNs the sum of their {@link Span#selfNs}
 * @param incomplete how many of them crossed a gap
 * @param deviceNs for a region, the {@link Timing#DEVICE} time of the work launched in it or below
 * @param sampling present where {@code durations} holds only the launches that were sampled
 */
public record TimingRow(
    Key key,
    Durations durations,
    long selfNs,
    long incomplete,
    long deviceNs,
    @Nullable Sampling sampling) {
  public TimingRow(Key key, Durations durations, long selfNs, long incomplete) {
    this(key, durations, selfNs, incomplete, 0, null);
  }

  /**
   * What makes spans one row.
   *
   * @param parent for a region, those around it; otherwise the root
   */
  public record Key(Kind kind, String name, Timing timing, RegionPath parent)
      implements Comparable<Key> {

    public static Key of(Site site) {
      RegionPath parent = site.kind() == Kind.REGION ? site.regions() : RegionPath.ROOT;
      return new Key(site.kind(), site.name(), site.timing(), parent);
    }

    public static Key ofRegion(RegionPath path) {
      return new Key(Kind.REGION, path.name(), Timing.HOST, path.parent());
    }

    public Key timedAs(Timing other) {
      return new Key(kind, name, other, parent);
    }

    /** A region's whole path. */
    public RegionPath path() {
      return parent.child(name);
    }

    @Override
    public int compareTo(Key other) {
      int order = kind.compareTo(other.kind);
      order = order != 0 ? order : path().compareTo(other.path());
      return order != 0 ? order : timing.compareTo(other.timing);
    }

    // The generated methods are slow to link.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key that
          && kind == that.kind
          && timing == that.timing
          && name.equals(that.name)
          && parent.equals(that.parent);
    }

    @Override
    public int hashCode() {
      return ((name.hashCode() * 31 + parent.hashCode()) * 31 + kind.hashCode()) * 31
          + timing.hashCode();
    }
  }

  public TimingRow plus(TimingRow other) {
    return new TimingRow(
        key,
        durations.plus(other.durations),
        Amounts.plus(selfNs, other.selfNs),
        Amounts.plus(incomplete, other.incomplete),
        Amounts.plus(deviceNs, other.deviceNs),
        sampling == null
            ? other.sampling
            : other.sampling == null ? sampling : sampling.plus(other.sampling));
  }

  /** The row with all its launches in {@code durations}: itself, unless it is sampled. */
  public TimingRow estimated() {
    return sampling == null
        ? this
        : new TimingRow(key, sampling.estimate(durations), selfNs, incomplete);
  }

  /** In a fraction of the space. A sampled row stays whole, since its interval needs the shape. */
  public TimingRow withoutPercentiles() {
    return sampling != null
        ? this
        : new TimingRow(key, durations.withoutPercentiles(), selfNs, incomplete, deviceNs, null);
  }
}
