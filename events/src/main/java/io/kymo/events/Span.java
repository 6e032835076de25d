package io.kymo.events;

/** Work that began and ended. */
public sealed interface Span extends Event permits Kernel, Region, Fence, Section, DeepCopy {

  Site site();

  long durationNs();

  /**
   * The part of the duration in which this was its thread's innermost work, so that self times add
   * up without counting anything twice. A fence inside a kernel or copy counts towards that one,
   * and a section, which may overlap anything, has none. With {@link Timing#DEVICE} it is still the
   * thread's time, spent in the launch, and may exceed the duration.
   */
  long selfNs();

  /** Whether callbacks were dropped while it ran, so that its times may be wrong. */
  boolean incomplete();

  @Override
  default ProcessInfo process() {
    return site().process();
  }

  default String name() {
    return site().name();
  }

  /** The span of the type that the site's kind calls for. A {@link DeepCopy} needs more facts. */
  static Span of(Site site, long timeNs, long durationNs, long selfNs, boolean incomplete) {
    Kind kind = site.kind();
    if (kind.isKernel()) {
      return new Kernel(site, timeNs, durationNs, selfNs, incomplete);
    } else if (kind == Kind.REGION) {
      return new Region(site, timeNs, durationNs, selfNs, incomplete);
    } else if (kind == Kind.FENCE) {
      return new Fence(site, timeNs, durationNs, selfNs, incomplete);
    } else if (kind == Kind.SECTION) {
      return new Section(site, timeNs, durationNs, selfNs, incomplete);
    }
    throw new IllegalArgumentException("a deep copy needs its spaces and size");
  }
}
