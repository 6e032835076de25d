package io.kymo.events;

import java.util.List;

/**
 * The process's clock has reached this time. One comes each second, even from a hung process, and
 * one before its end. Windows close on ticks, so a replay repeats them.
 *
 * @param received callbacks since the previous tick; a kernel is two
 * @param blockedNs how long the process has waited for room since the previous tick
 * @param blockedOn the processor or sink that it waited for; empty if unknown or there was no wait
 * @param open the work that has begun and not ended, each thread's outermost first
 */
public record Tick(
    ProcessInfo process,
    long timeNs,
    long received,
    long blockedNs,
    String blockedOn,
    List<OpenWork> open)
    implements Event {

  /** Ticks fall on multiples of this. */
  public static final long PERIOD_NS = 1_000_000_000;

  public Tick {
    open = List.copyOf(open);
  }
}
