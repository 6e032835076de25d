package io.kymo.events;

/** A change in what a memory space holds. */
public sealed interface MemoryEvent extends Event permits Allocation, Deallocation {
  String space();

  /** The View's label. A free may state a different one, so match the two by address. */
  String label();

  long address();

  long bytes();
}
