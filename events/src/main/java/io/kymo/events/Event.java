package io.kymo.events;

/**
 * One fact in the stream.
 *
 * <p>A process's events run from {@link ProcessStarted} to {@link ProcessEnded}, in the order in
 * which they were complete: a {@link Span} comes when it ends, or when the device has reported its
 * time. Work that has not ended is listed by each {@link Tick}. Processors' results follow the
 * events that caused them.
 */
public sealed interface Event
    permits Span,
        MemoryEvent,
        DualViewUse,
        Mark,
        Metadata,
        Unmatched,
        Gap,
        Tick,
        ProcessStarted,
        ProcessEnded,
        Notice,
        PowerSample,
        KernelSample,
        DeviceProgress,
        TuningEvent,
        Window,
        Result {

  /** The process that the event is about. */
  ProcessInfo process();

  /** When it happened, or began, in nanoseconds since {@link ProcessInfo#epochSeconds}. */
  long timeNs();
}
