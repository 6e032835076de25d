package io.kymo.events.codec;

import io.kymo.events.Allocation;
import io.kymo.events.Deallocation;
import io.kymo.events.DeepCopy;
import io.kymo.events.DeviceProgress;
import io.kymo.events.DualViewUse;
import io.kymo.events.EnergyWindow;
import io.kymo.events.Event;
import io.kymo.events.Fence;
import io.kymo.events.Gap;
import io.kymo.events.Kernel;
import io.kymo.events.KernelSample;
import io.kymo.events.Kind;
import io.kymo.events.Mark;
import io.kymo.events.MemoryEvent;
import io.kymo.events.MemoryWindow;
import io.kymo.events.Metadata;
import io.kymo.events.Notice;
import io.kymo.events.PowerSample;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessStarted;
import io.kymo.events.ProcessState;
import io.kymo.events.Region;
import io.kymo.events.Result;
import io.kymo.events.ResultWindow;
import io.kymo.events.Section;
import io.kymo.events.Site;
import io.kymo.events.Span;
import io.kymo.events.Tick;
import io.kymo.events.TimingWindow;
import io.kymo.events.TuningAnswer;
import io.kymo.events.TuningDecision;
import io.kymo.events.TuningOutcome;
import io.kymo.events.TuningProblem;
import io.kymo.events.Unmatched;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * A type of event with its stored name and fields, stated once for both encodings. Every event's
 * process and time are written before these fields.
 */
record EventType<E extends Event>(
    String name, Class<E> type, BiConsumer<FieldWriter, E> writer, Reader reader) {

  interface Reader {
    Event read(FieldReader in, ProcessInfo process, long timeNs);
  }

  static final String DURATION_FIELD = "duration_ns";
  static final String SELF_FIELD = "self_ns";

  private static final List<EventType<?>> ALL =
      List.of(
          span("kernel", Kernel.class),
          span("region", Region.class),
          span("fence", Fence.class),
          span("section", Section.class),
          span("deep_copy", DeepCopy.class),
          memory("allocation", Allocation.class, Allocation::new),
          memory("deallocation", Deallocation.class, Deallocation::new),
          new EventType<>(
              "dual_view",
              DualViewUse.class,
              (out, use) -> {
                out.choice("action", use.action());
                out.text("label", use.label());
                out.address("address", use.address());
                out.flag("on_device", use.onDevice());
              },
              (in, process, ns) ->
                  new DualViewUse(
                      process,
                      ns,
                      in.choice("action", DualViewUse.Action.class),
                      in.text("label"),
                      in.address("address"),
                      in.flag("on_device"))),
          new EventType<>(
              "mark",
              Mark.class,
              (out, mark) -> {
                out.number("thread", mark.thread());
                out.text("name", mark.name());
              },
              (in, process, ns) -> new Mark(process, ns, in.index("thread"), in.text("name"))),
          new EventType<>(
              "metadata",
              Metadata.class,
              (out, fact) -> {
                out.text("key", fact.key());
                out.text("value", fact.value());
              },
              (in, process, ns) -> new Metadata(process, ns, in.text("key"), in.text("value"))),
          new EventType<>(
              "unmatched",
              Unmatched.class,
              (out, unmatched) -> {
                out.number("thread", unmatched.thread());
                out.text("what", unmatched.what());
              },
              (in, process, ns) -> new Unmatched(process, ns, in.index("thread"), in.text("what"))),
          new EventType<>(
              "gap",
              Gap.class,
              (out, gap) -> out.number("dropped", gap.dropped()),
              (in, process, ns) -> new Gap(process, ns, in.amount("dropped"))),
          new EventType<>(
              "tick",
              Tick.class,
              (out, tick) -> {
                out.number("received", tick.received());
                out.number("blocked_ns", tick.blockedNs());
                out.text("blocked_on", tick.blockedOn());
                out.objects("open", tick.open(), PartFields::writeOpen);
              },
              (in, process, ns) ->
                  new Tick(
                      process,
                      ns,
                      in.amount("received"),
                      in.amount("blocked_ns"),
                      in.text("blocked_on"),
                      in.objects("open", PartFields::readOpen))),
          new EventType<>(
              "process_started",
              ProcessStarted.class,
              (out, started) -> out.text("command", started.command()),
              (in, process, ns) -> new ProcessStarted(process, ns, in.text("command"))),
          new EventType<>(
              "process_ended",
              ProcessEnded.class,
              (out, ended) -> {
                out.choice("state", ended.state());
                out.text("cause", ended.cause());
              },
              (in, process, ns) ->
                  new ProcessEnded(
                      process, ns, in.choice("state", ProcessState.class), in.text("cause"))),
          new EventType<>(
              "notice",
              Notice.class,
              (out, notice) -> out.text("text", notice.text()),
              (in, process, ns) -> new Notice(process, ns, in.text("text"))),
          new EventType<>(
              "kernel_sample",
              KernelSample.class,
              DeviceFields::writeSample,
              DeviceFields::readSample),
          new EventType<>(
              "device_progress",
              DeviceProgress.class,
              DeviceFields::writeProgress,
              DeviceFields::readProgress),
          new EventType<>(
              "tuning_problem",
              TuningProblem.class,
              TuningFields::writeProblem,
              TuningFields::readProblem),
          new EventType<>(
              "tuning_outcome",
              TuningOutcome.class,
              TuningFields::writeOutcome,
              TuningFields::readOutcome),
          new EventType<>(
              "tuning_answer",
              TuningAnswer.class,
              TuningFields::writeAnswer,
              TuningFields::readAnswer),
          new EventType<>(
              "tuning_decision",
              TuningDecision.class,
              TuningFields::writeDecision,
              TuningFields::readDecision),
          new EventType<>(
              "timing_window",
              TimingWindow.class,
              WindowFields::writeTiming,
              WindowFields::readTiming),
          new EventType<>(
              "memory_window",
              MemoryWindow.class,
              (out, window) -> {
                out.number("end_ns", window.endNs());
                WindowFields.writeMemory(out, window);
              },
              (in, process, ns) -> WindowFields.readMemory(in, process, ns, in.number("end_ns"))),
          new EventType<>(
              "power_sample",
              PowerSample.class,
              EnergyFields::writeSample,
              EnergyFields::readSample),
          new EventType<>(
              "energy_window",
              EnergyWindow.class,
              EnergyFields::writeWindow,
              EnergyFields::readWindow),
          new EventType<>(
              "result_window",
              ResultWindow.class,
              WindowFields::writeResults,
              WindowFields::readResults),
          new EventType<>(
              "result",
              Result.class,
              (out, result) -> {
                out.text("processor", result.processor());
                out.map("fields", result.snapshot().fields());
              },
              (in, process, ns) ->
                  new Result.Plain(process, ns, in.text("processor"), in.map("fields"))));

  static EventType<?> of(Event event) {
    for (EventType<?> candidate : ALL) {
      if (candidate.type.isInstance(event)) {
        return candidate;
      }
    }
    throw new AssertionError("no encoding for " + event.getClass());
  }

  static EventType<?> named(String name) {
    for (EventType<?> candidate : ALL) {
      if (candidate.name.equals(name)) {
        return candidate;
      }
    }
    throw new FormatException("unknown event type \"" + name + "\"; a newer Kymo may know it");
  }

  void write(FieldWriter out, Event event) {
    writer.accept(out, type.cast(event));
  }

  private static <S extends Span> EventType<S> span(String name, Class<S> type) {
    return new EventType<>(name, type, EventType::writeSpan, EventType::readSpan);
  }

  private static void writeSpan(FieldWriter out, Span span) {
    PartFields.writeSite(out, span.site());
    out.number(DURATION_FIELD, span.durationNs());
    out.number(SELF_FIELD, span.selfNs());
    out.flag("incomplete", span.incomplete());
    if (span instanceof DeepCopy copy) {
      PartFields.writeCopy(out, copy);
    }
  }

  private static Span readSpan(FieldReader in, ProcessInfo process, long timeNs) {
    Site site = PartFields.readSite(in, process);
    return completeSpan(
        in, site, timeNs, in.amount(DURATION_FIELD), in.amount(SELF_FIELD), in.flag("incomplete"));
  }

  /** Reads what only some kinds of span have. */
  static Span completeSpan(
      FieldReader in, Site site, long timeNs, long durationNs, long selfNs, boolean incomplete) {
    return site.kind() == Kind.COPY
        ? new DeepCopy(
            site,
            timeNs,
            durationNs,
            selfNs,
            incomplete,
            PartFields.readTransfer(in),
            in.amountOrZero("kernel_ns"))
        : Span.of(site, timeNs, durationNs, selfNs, incomplete);
  }

  private interface MemoryConstructor {
    Event create(
        ProcessInfo process, long timeNs, String space, String label, long address, long bytes);
  }

  private static <M extends MemoryEvent> EventType<M> memory(
      String name, Class<M> type, MemoryConstructor constructor) {
    return new EventType<>(
        name,
        type,
        EventType::writeMemory,
        (in, process, ns) ->
            constructor.create(
                process,
                ns,
                in.text("space"),
                in.text("label"),
                in.address("address"),
                in.amount("bytes")));
  }

  private static void writeMemory(FieldWriter out, MemoryEvent event) {
    out.text("space", event.space());
    out.text("label", event.label());
    out.address("address", event.address());
    out.number("bytes", event.bytes());
  }
}
