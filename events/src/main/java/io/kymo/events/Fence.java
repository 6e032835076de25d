package io.kymo.events;

/** One fence by the application or Kokkos. Kymo's own fences are not events. */
public record Fence(Site site, long timeNs, long durationNs, long selfNs, boolean incomplete)
    implements Span {}
