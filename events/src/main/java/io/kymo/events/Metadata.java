package io.kymo.events;

/** A fact that Kokkos or the application declared. A later value replaces an earlier one. */
public record Metadata(ProcessInfo process, long timeNs, String key, String value)
    implements Event {}
