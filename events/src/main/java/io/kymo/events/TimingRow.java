package io.kymo.events;

import org.jspecify.annotations.Nullable;

/**
 * The spans of one kernel, region, fence, section or pair of copied spaces.
 *
 * @param selfNs the sum of their {@link Span#selfNs}
 * @param incomplete how many of them crossed a gap
 */
public record TimingRow(Key key, Durations durations, long selfNs, long incomplete) {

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
        Amounts.plus(incomplete, other.incomplete));
  }
}
