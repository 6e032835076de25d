package io.kymo.events;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * All that repeats from one launch to the next. Sources share one instance among the spans of a
 * site, and its hash is stored, so it is a cheap map key.
 */
public final class Site {
  private final ProcessInfo process;
  private final int thread;
  private final Kind kind;
  private final String name;
  private final RegionPath regions;
  private final @Nullable Device device;
  private final Timing timing;
  private final int hash;

  public Site(
      ProcessInfo process,
      int thread,
      Kind kind,
      String name,
      RegionPath regions,
      @Nullable Device device,
      Timing timing) {
    this.process = process;
    this.thread = thread;
    this.kind = kind;
    this.name = name;
    this.regions = regions;
    this.device = device;
    this.timing = timing;
    this.hash = Objects.hash(process, thread, kind, name, regions, device, timing);
  }

  public ProcessInfo process() {
    return process;
  }

  /** Counts from 0 in order of first callback. A thread that ends passes its number on. */
  public int thread() {
    return thread;
  }

  public Kind kind() {
    return kind;
  }

  /** Whole, and as the application gave it. */
  public String name() {
    return name;
  }

  /** The regions that enclose the work on its thread. */
  public RegionPath regions() {
    return regions;
  }

  /** Present for kernels, fences, and copies that a GPU has timed. */
  public @Nullable Device device() {
    return device;
  }

  public Timing timing() {
    return timing;
  }

  /** The same but for its device and timing. */
  public Site on(@Nullable Device otherDevice, Timing otherTiming) {
    return new Site(process, thread, kind, name, regions, otherDevice, otherTiming);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Site that
            && hash == that.hash
            && thread == that.thread
            && kind == that.kind
            && timing == that.timing
            && name.equals(that.name)
            && regions.equals(that.regions)
            && Objects.equals(device, that.device)
            && process.equals(that.process));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return kind + " " + name + " in /" + regions;
  }
}
