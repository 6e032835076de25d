package io.kymo.events;

import org.jspecify.annotations.Nullable;

/**
 * Work that began at {@code sinceNs} and has not ended.
 *
 * @param device present for a kernel on an asynchronous backend
 * @param timing how a kernel is being timed
 */
public record OpenWork(
    int thread, Kind kind, String name, long sinceNs, @Nullable Device device, Timing timing) {
  public OpenWork(int thread, Kind kind, String name, long sinceNs) {
    this(thread, kind, name, sinceNs, null, Timing.HOST);
  }
}
