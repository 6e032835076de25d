package io.kymo.processors.timing;

import io.kymo.events.Batch;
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
  public void add(Batch batch, Consumer<Event> results) {
    List<Event> others = batch.nonKernels();
    int done = 0;
    for (int i = 0; i < others.size(); i++) {
      // Only a tick, which closes the window, needs the kernels before it to have been added.
      if (others.get(i) instanceof Tick) {
        done = addKernels(batch, done, batch.kernelsBefore(i));
      }
      addOther(others.get(i), results);
    }
    addKernels(batch, done, batch.kernelCount());
  }

  private int addKernels(Batch batch, int from, int to) {
    for (int i = from; i < to; i++) {
      Kernel kernel = batch.kernel(i);
      add(kernel.site(), kernel.durationNs(), kernel.selfNs(), kernel.incomplete());
    }
    if (to > from) {
      noteEnd(batch.kernel(to - 1));
    }
    return to;
  }

  private void add(Site site, long durationNs, long selfNs, boolean incomplete) {
    Tally tally = sites.get(site);
    if (tally == null) {
      tally = newSite(site);
    }
    tally.durations.record(durationNs);
    tally.selfNs += selfNs;
    tally.incomplete += incomplete ? 1 : 0;
  }

  private void noteEnd(Span span) {
    latestNs = Math.max(latestNs, span.timeNs() + span.durationNs());
  }

  private Tally newSite(Site site) {
    Tally tally = rows.computeIfAbsent(TimingRow.Key.of(site), key -> new Tally());
    sites.put(site, tally);
    return tally;
  }

  private void addOther(Event event, Consumer<Event> results) {
    if (event instanceof Span span) {
      add(span.site(), span.durationNs(), span.selfNs(), span.incomplete());
      noteEnd(span);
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
