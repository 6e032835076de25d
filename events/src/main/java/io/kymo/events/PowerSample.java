package io.kymo.events;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node's meters have read since the previous sample. One comes each second, among the events
 * of any one of the processes that share the meters.
 *
 * @param run names an unbroken series of samples; each of its processes states it as {@link
 *     Metadata#METERS_KEY}
 * @param sequence counts the run's samples from 0
 * @param members the ids of the processes that the readings may cover
 * @param last whether the run ends here, with all its processes
 */
public record PowerSample(
    ProcessInfo process,
    long timeNs,
    String run,
    long sequence,
    List<String> members,
    boolean last,
    List<Readings> meters)
    implements Event {
  /** No step comes later than this after its start, and an ended process stays a member as long. */
  public static final long DELAY_LIMIT_NS = 5_000_000_000L;

  public PowerSample {
    members = List.copyOf(members);
    meters = List.copyOf(meters);
  }

  /**
   * One meter's news. Time that no step covers is a gap.
   *
   * @param failure why it could not be read, if that has happened
   */
  public record Readings(Meter meter, List<Step> steps, String failure) {
    public Readings {
      steps = List.copyOf(steps);
    }

    /** Over the steps that have a power; absent without any. */
    public @Nullable Long meanMilliwatts() {
      double microjoules = 0;
      double ns = 0;
      for (Step step : steps) {
        if (step.milliwatts != null) {
          microjoules += (double) step.microjoules;
          ns += (double) (step.endNs - step.timeNs);
        }
      }
      return ns > 0 ? Math.round(1e6 * microjoules / ns) : null;
    }
  }

  /**
   * The energy from one reading to the next.
   *
   * @param milliwatts the power that the meter gave at the end; absent if the energy may have been
   *     drawn before this step
   */
  public record Step(long timeNs, long endNs, long microjoules, @Nullable Long milliwatts) {}
}
