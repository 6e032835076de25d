package io.kymo.events;

/** A fact that Kokkos or the application declared. A later value replaces an earlier one. */
public record Metadata(ProcessInfo process, long timeNs, String key, String value)
    implements Event {

  /**
   * The key that follows a process's start if a collector has taken it over from a dead one. The
   * value is 2 for its second collector, and so on.
   */
  public static final String COLLECTOR_KEY = "kymo.collector";

  /** The key that follows a process's start if its node is metered: its {@link PowerSample#run}. */
  public static final String METERS_KEY = "kymo.meters";

  /**
   * With a {@link Device#index} after it, the key that comes before the first kernel on that GPU.
   * The value is one of its {@link Meter#gpuIds}, or the start of its UUID.
   */
  public static final String GPU_KEY = "kymo.gpu.";
}
