package io.kymo.events;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One source of a node's energy.
 *
 * @param name unique on its node, such as {@code package-0} or {@code gpu-1}
 * @param description what it reads, or for a model its formula
 * @param measured false for a model
 * @param counted false if it overlaps other meters, and so is in no total
 * @param gpuIds the PCI addresses, UUID and index by which a process may name this GPU
 * @param averagingNs a step's power is the mean of this long before its end; 0 for the whole step
 * @param limitMilliwatts the most that the device may draw, where known
 */
public record Meter(
    String name,
    Part part,
    String description,
    boolean measured,
    boolean counted,
    List<String> gpuIds,
    long averagingNs,
    @Nullable Long limitMilliwatts) {
  /** What a meter covers. */
  public enum Part {
    CPU,
    MEMORY,
    GPU,
    NODE
  }

  public Meter {
    gpuIds = List.copyOf(gpuIds);
  }

  /** A measuring meter that counts. */
  public static Meter of(String name, Part part, String description) {
    return new Meter(name, part, description, true, true, List.of(), 0, null);
  }

  public Meter withName(String name, String description) {
    return new Meter(
        name, part, description, measured, counted, gpuIds, averagingNs, limitMilliwatts);
  }

  public Meter withGpu(List<String> gpuIds, @Nullable Long limitMilliwatts) {
    return new Meter(
        name, part, description, measured, counted, gpuIds, averagingNs, limitMilliwatts);
  }

  public Meter withAveraging(long averagingNs) {
    return new Meter(
        name, part, description, measured, counted, gpuIds, averagingNs, limitMilliwatts);
  }

  public Meter uncounted() {
    return new Meter(
        name, part, description, measured, false, gpuIds, averagingNs, limitMilliwatts);
  }
}
