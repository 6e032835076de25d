package io.kymo.events;

/** Work that began at {@code sinceNs} and has not ended. */
public record OpenWork(int thread, Kind kind, String name, long sinceNs) {}
