package io.kymo.events.summary;

import io.kymo.events.Batch;
import io.kymo.events.EnergyWindow;
import io.kymo.events.Event;
import io.kymo.events.MemoryWindow;
import io.kymo.events.Metadata;
import io.kymo.events.Notice;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessStarted;
import io.kymo.events.ProcessState;
import io.kymo.events.ResultWindow;
import io.kymo.events.TimingWindow;
import io.kymo.events.TuningDecision;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * All that is known of one process, with its windows merged into one of each kind.
 *
 * @param cause how it ended, in words; empty while it runs
 * @param results one window for each processor that had any, by name
 * @param energy one window for each collector that metered it; usually one, or none
 * @param tuning the latest decision on each of its problems
 */
public record ProcessSummary(
    String command,
    ProcessState state,
    String cause,
    Map<String, String> metadata,
    List<String> notices,
    TimingWindow timing,
    MemoryWindow memory,
    List<ResultWindow> results,
    List<EnergyWindow> energy,
    List<TuningDecision> tuning) {

  public ProcessSummary {
    metadata = Collections.unmodifiableMap(new TreeMap<>(metadata));
    notices = List.copyOf(notices);
    results = List.copyOf(results);
    energy = List.copyOf(energy);
    tuning = List.copyOf(tuning);
  }

  public ProcessInfo process() {
    return timing.process();
  }

  public long wallNs() {
    return timing.endNs() - timing.timeNs();
  }

  /** The events from which a {@link Summarizer} would make this again. */
  public Batch toEvents() {
    List<Event> events = new ArrayList<>();
    events.add(new ProcessStarted(process(), timing.timeNs(), command));
    metadata.forEach(
        (key, value) -> events.add(new Metadata(process(), timing.timeNs(), key, value)));
    notices.forEach(text -> events.add(new Notice(process(), timing.timeNs(), text)));
    events.add(timing);
    events.add(memory);
    events.addAll(results);
    events.addAll(energy);
    events.addAll(tuning);
    if (!cause.isEmpty()) {
      events.add(new ProcessEnded(process(), timing.endNs(), state, cause));
    }
    return Batch.of(process(), events);
  }
}
