package io.kymo.processors.timing;

import io.kymo.events.Batch;
import io.kymo.events.Counts;
import io.kymo.events.DeepCopy;
import io.kymo.events.DeviceProgress;
import io.kymo.events.Durations;
import io.kymo.events.Event;
import io.kymo.events.Gap;
import io.kymo.events.GpuUse;
import io.kymo.events.Kernel;
import io.kymo.events.KernelSample;
import io.kymo.events.OpenWork;
import io.kymo.events.ProcessInfo;
import io.kymo.events.RegionPath;
import io.kymo.events.Site;
import io.kymo.events.Span;
import io.kymo.events.Tick;
import io.kymo.events.Timing;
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

  private final Map<RegionPath, Long> deviceNs = new HashMap<>();
  private final SampleTally samples = new SampleTally();
  private long startNs;
  private long latestNs;
  private long dropped;
  private long unmatched;
  private long untimed;
  private List<GpuUse> gpus = List.of();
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
    if (tally.isOnDevice) {
      deviceNs.merge(site.regions(), durationNs, Long::sum);
    }
  }

  private void noteEnd(Span span) {
    latestNs = Math.max(latestNs, span.timeNs() + span.durationNs());
  }

  private Tally newSite(Site site) {
    Tally tally = rows.computeIfAbsent(TimingRow.Key.of(site), Tally::new);
    sites.put(site, tally);
    return tally;
  }

  private void addOther(Event event, Consumer<Event> results) {
    if (event instanceof Span span) {
      add(span.site(), span.durationNs(), span.selfNs(), span.incomplete());
      noteEnd(span);
      if (span instanceof DeepCopy copy && copy.kernelNs() > 0) {
        deviceNs.merge(span.site().regions(), -copy.kernelNs(), Long::sum); // counted already
      }
    } else if (event instanceof KernelSample sample) {
      samples.add(sample);
    } else if (event instanceof DeviceProgress progress) {
      untimed += progress.untimed();
      gpus = GpuUse.sum(gpus, progress.gpus());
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
    if (!rows.isEmpty() || dropped > 0 || unmatched > 0 || untimed > 0) {
      long spans = rows.values().stream().mapToLong(row -> row.durations.snapshot().count()).sum();
      open = List.of(); // what was open at the last tick may have ended since
      results.accept(closeWindow(Math.max(startNs, latestNs), 2 * spans + unmatched, Map.of()));
    }
  }

  private TimingWindow closeWindow(long endNs, long received, Map<String, Long> blockedNs) {
    addDeviceTimeToRegions();
    List<TimingRow> closed = new ArrayList<>(rows.size());
    rows.forEach(
        (key, tally) ->
            closed.add(
                samples.apply(
                    new TimingRow(
                        key,
                        tally.durations.snapshot(),
                        tally.selfNs,
                        tally.incomplete,
                        tally.deviceNs,
                        null))));
    samples.takeRest(closed::add);
    Counts counts = new Counts(received, dropped, unmatched, blockedNs, untimed);
    TimingWindow window = new TimingWindow(process, startNs, endNs, counts, closed, open, gpus);
    untimed = 0;
    gpus = List.of();
    rows.clear();
    sites.clear();
    dropped = 0;
    unmatched = 0;
    startNs = endNs;
    return window;
  }

  private void addDeviceTimeToRegions() {
    deviceNs.forEach(
        (innermost, ns) -> {
          for (RegionPath path = innermost; path.depth() > 0 && ns > 0; path = path.parent()) {
            rows.computeIfAbsent(TimingRow.Key.ofRegion(path), Tally::new).deviceNs += ns;
          }
        });
    deviceNs.clear();
  }

  private static final class Tally {
    final boolean isOnDevice;
    final Durations.Recorder durations = new Durations.Recorder();
    long selfNs;
    long incomplete;
    long deviceNs;

    Tally(TimingRow.Key key) {
      isOnDevice = key.timing() == Timing.DEVICE;
    }
  }
}
