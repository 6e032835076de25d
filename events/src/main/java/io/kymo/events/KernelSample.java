package io.kymo.events;

/**
 * The time of one launch that was fenced as a sample. The launch itself follows as a {@link Kernel}
 * with {@link Timing#LAUNCH}, like those that were not.
 *
 * @param durationNs how long it ran on the device, as far as a fence can tell
 * @param correctionNs what was taken off the fenced time for the launch and the fence
 * @param weight it was chosen with a chance of one in so many
 */
public record KernelSample(Site site, long timeNs, long durationNs, long correctionNs, long weight)
    implements Event {
  public KernelSample {
    if (weight < 1) {
      throw new IllegalArgumentException("a sample's weight must be at least 1");
    }
  }

  @Override
  public ProcessInfo process() {
    return site.process();
  }
}
