package io.kymo.events;

/** One visit to a profiling region, from push to pop. */
public record Region(Site site, long timeNs, long durationNs, long selfNs, boolean incomplete)
    implements Span {

  /** The enclosing regions, then this one. */
  public RegionPath path() {
    return site.regions().child(site.name());
  }
}
