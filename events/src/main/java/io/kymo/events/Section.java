package io.kymo.events;

/** One run of a profiling section, from start to stop. */
public record Section(Site site, long timeNs, long durationNs, long selfNs, boolean incomplete)
    implements Span {}
