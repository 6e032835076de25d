package io.kymo.processors.timing;

import io.kymo.events.Counts;
import io.kymo.events.Durations;
import io.kymo.events.Event;
import io.kymo.events.Gap;
import io.kymo.events.Kernel;
import io.kymo.events.OpenWork;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Site;
import io.kymo.events.Span;
import io.kymo.events.Tick;
import io.kymo.events.TimingRow;
import io.kymo.events.TimingWindow;
import io.kymo.events.Unmatched;
import io.kymo.processors.PerProcess;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One process's window in progress. */
final class ProcessTimer implements PerProcess {
  private final ProcessInfo process;
  private final Map<TimingRow.Key, Tally> rows = new HashMap<>();

  /** Many sites may share a row, but a site is the cheaper key. */
  private final Map<Site, Tally> sites = new HashMap<>();

  private long startNs;
  private long latestNs;
  private long dropped;
  private long unmatched;
  private List<OpenWork> open = List.of();

  ProcessTimer(Event first) {
    process = first.process();
    startNs = first.timeNs();
    latestNs = startNs;
  }

  @Override
  public void add(List<Event> events, Consumer<Event> results) {
    for (int i = addKernels(events, 0); i < events.size(); i = addKernels(events, i + 1)) {
      addOther(events.get(i), results);
    }
  }

  /**
   * Takes kernels for as long as they come: a small loop, which the JIT compiles early and once.
   */
  private int addKernels(List<Event> events, int from) {
    int i = from;
    for (; i < events.size() && events.get(i) instanceof Kernel kernel; i++) {
      addSpan(kernel);
    }
    return i;
  }

  private void addSpan(Span span) {
    Tally tally = sites.get(span.site());
    if (tally == null) {
      tally = newSite(span.site());
    }
    tally.durations.record(span.durationNs());
    tally.selfNs += span.selfNs();
    tally.incomplete += span.incomplete() ? 1 : 0;
    latestNs = Math.max(latestNs, span.timeNs() + span.durationNs());
  }

  private Tally newSite(Site site) {
    Tally tally = rows.computeIfAbsent(TimingRow.Key.of(site), key -> new Tally());
    sites.put(site, tally);
    return tally;
  }

  private void addOther(Event event, Consumer<Event> results) {
    if (event instanceof Span span) {
      addSpan(span);
    } else if (event instanceof Gap gap) {
      dropped += gap.dropped();
    } else if (event instanceof Unmatched) {
      unmatched++;
    } else if (event instanceof Tick tick) {
      open = tick.open();
      Map<String, Long> blocked =
          tick.blockedNs() > 0 ? Map.of(tick.blockedOn(), tick.blockedNs()) : Map.of();
      results.accept(closeWindow(tick.timeNs(), tick.received(), blocked));
    }
  }

  /** Events after the last tick come only from a source that was cut short. */
  @Override
  public void finish(Consumer<Event> results) {
    if (!rows.isEmpty() || dropped > 0 || unmatched > 0) {
      long spans = rows.values().stream().mapToLong(row -> row.durations.snapshot().count()).sum();
      open = List.of(); // what was open at the last tick may have ended since
      results.accept(closeWindow(Math.max(startNs, latestNs), 2 * spans + unmatched, Map.of()));
    }
  }

  private TimingWindow closeWindow(long endNs, long received, Map<String, Long> blockedNs) {
    List<TimingRow> closed = new ArrayList<>(rows.size());
    rows.forEach(
        (key, tally) ->
            closed.add(
                new TimingRow(key, tally.durations.snapshot(), tally.selfNs, tally.incomplete)));
    Counts counts = new Counts(received, dropped, unmatched, blockedNs);
    TimingWindow window = new TimingWindow(process, startNs, endNs, counts, closed, open);
    rows.clear();
    sites.clear();
    dropped = 0;
    unmatched = 0;
    startNs = endNs;
    return window;
  }

  private static final class Tally {
    final Durations.Recorder durations = new Durations.Recorder();
    long selfNs;
    long incomplete;
  }
}
