package io.kymo.events;

/**
 * One parallel for, reduce or scan, or other work on a GPU. {@link Site#timing} says what its
 * duration measures.
 */
public record Kernel(Site site, long timeNs, long durationNs, long selfNs, boolean incomplete)
    implements Span {}
