package io.kymo.events.summary;

import io.kymo.events.Batch;
import io.kymo.events.CopyRow;
import io.kymo.events.Counts;
import io.kymo.events.EnergyWindow;
import io.kymo.events.Event;
import io.kymo.events.GpuUse;
import io.kymo.events.MemoryWindow;
import io.kymo.events.Metadata;
import io.kymo.events.Notice;
import io.kymo.events.OpenWork;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessStarted;
import io.kymo.events.ProcessState;
import io.kymo.events.ResultWindow;
import io.kymo.events.SpaceUsage;
import io.kymo.events.TimingRow;
import io.kymo.events.TimingWindow;
import io.kymo.events.TuningDecision;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Merges a stream's windows as they come. One thread may take snapshots while another adds. */
public final class Summarizer {
  /** Further metadata keys or notices of one process are left out of its summary. */
  private static final int TEXT_LIMIT = 4096;

  private final Map<ProcessInfo, Totals> processes = new HashMap<>();

  public synchronized void add(Batch batch) {
    batch.nonKernels().forEach(this::add);
  }

  private void add(Event event) {
    if (event instanceof TimingWindow window) {
      totalsOf(event).add(window);
    } else if (event instanceof MemoryWindow window) {
      totalsOf(event).add(window);
    } else if (event instanceof EnergyWindow window) {
      totalsOf(event)
          .energy
          .computeIfAbsent(window.run(), run -> new EnergyRevisions(window))
          .add(window);
    } else if (event instanceof ResultWindow window) {
      totalsOf(event).results.merge(window.processor(), window, ResultWindow::plus);
    } else if (event instanceof TuningDecision decision) {
      totalsOf(event).tuning.put(decision.problem(), decision);
    } else if (event instanceof ProcessStarted started) {
      totalsOf(event).command = started.command();
    } else if (event instanceof ProcessEnded ended) {
      totalsOf(event).state = ended.state();
      totalsOf(event).cause = ended.cause();
    } else if (event instanceof Metadata fact && !fact.key().equals(Metadata.METERS_KEY)) {
      Map<String, String> metadata = totalsOf(event).metadata;
      if (metadata.size() < TEXT_LIMIT || metadata.containsKey(fact.key())) {
        metadata.put(fact.key(), fact.value());
      }
    } else if (event instanceof Notice notice && totalsOf(event).notices.size() < TEXT_LIMIT) {
      totalsOf(event).notices.add(notice.text());
    }
  }

  private Totals totalsOf(Event event) {
    return processes.computeIfAbsent(event.process(), process -> new Totals(event.timeNs()));
  }

  public Summary snapshot() {
    return new Summary(processes());
  }

  /** Each process's own totals, in no order; cheaper than a {@link #snapshot}. */
  public synchronized List<ProcessSummary> processes() {
    List<ProcessSummary> summaries = new ArrayList<>();
    processes.forEach((process, totals) -> summaries.add(totals.snapshot(process)));
    return summaries;
  }

  private static final class Totals {
    final Map<TimingRow.Key, TimingRow> rows = new HashMap<>();
    final Map<List<Object>, CopyRow> copies = new LinkedHashMap<>();
    final Map<String, SpaceUsage> spaces = new TreeMap<>();
    final Map<String, String> metadata = new HashMap<>();
    final Map<String, ResultWindow> results = new TreeMap<>();
    final Map<String, EnergyRevisions> energy = new TreeMap<>();
    final Map<String, TuningDecision> tuning = new TreeMap<>();
    final Set<String> notices = new LinkedHashSet<>();
    String command = "";
    ProcessState state = ProcessState.RUNNING;
    String cause = "";
    Counts counts = Counts.NONE;
    List<OpenWork> open = List.of();
    List<GpuUse> gpus = List.of();
    long startNs;
    long endNs;

    Totals(long timeNs) {
      startNs = timeNs;
      endNs = timeNs;
    }

    void add(TimingWindow window) {
      startNs = Math.min(startNs, window.timeNs());
      if (window.endNs() >= endNs) {
        endNs = window.endNs();
        open = window.open();
      }
      counts = counts.plus(window.counts());
      gpus = window.gpus().isEmpty() ? gpus : GpuUse.sum(gpus, window.gpus());
      for (TimingRow row : window.rows()) {
        rows.merge(row.key(), row, TimingRow::plus);
      }
    }

    void add(MemoryWindow window) {
      window.copies().forEach(row -> copies.merge(row.key(), row, CopyRow::plus));
      window.spaces().forEach(space -> spaces.put(space.space(), space));
    }

    ProcessSummary snapshot(ProcessInfo process) {
      List<TimingRow> sorted = new ArrayList<>(rows.values());
      sorted.sort(Comparator.comparing(TimingRow::key));
      return new ProcessSummary(
          command,
          state,
          cause,
          metadata,
          List.copyOf(notices),
          new TimingWindow(process, startNs, endNs, counts, sorted, open, gpus),
          new MemoryWindow(
              process, startNs, endNs, List.copyOf(copies.values()), List.copyOf(spaces.values())),
          List.copyOf(results.values()),
          energy.values().stream().map(EnergyRevisions::snapshot).toList(),
          List.copyOf(tuning.values()));
    }
  }
}
