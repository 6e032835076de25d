package io.kymo.events;

/** Memory was allocated, unless the address is 0. */
public record Allocation(
    ProcessInfo process, long timeNs, String space, String label, long address, long bytes)
    implements MemoryEvent {}
