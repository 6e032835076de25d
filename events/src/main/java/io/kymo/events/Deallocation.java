package io.kymo.events;

/** Memory was freed; it may have been allocated before Kymo was loaded. */
public record Deallocation(
    ProcessInfo process, long timeNs, String space, String label, long address, long bytes)
    implements MemoryEvent {}
