package io.kymo.processors.memory;

import io.kymo.events.Allocation;
import io.kymo.events.Batch;
import io.kymo.events.CopyRow;
import io.kymo.events.Deallocation;
import io.kymo.events.DeepCopy;
import io.kymo.events.Event;
import io.kymo.events.MemoryEvent;
import io.kymo.events.MemoryWindow;
import io.kymo.events.ProcessInfo;
import io.kymo.events.SpaceUsage;
import io.kymo.events.Tick;
import io.kymo.processors.PerProcess;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** One process's spaces, and its window in progress. */
final class ProcessMemory implements PerProcess {
  private final ProcessInfo process;
  private final Map<String, Space> spaces = new HashMap<>();
  private final Set<Space> changed = new LinkedHashSet<>();
  private final Map<List<Object>, CopyRow> copies = new LinkedHashMap<>();
  private long startNs;
  private long latestNs;

  ProcessMemory(Event first) {
    process = first.process();
    startNs = first.timeNs();
  }

  @Override
  public void add(Batch batch, Consumer<Event> results) {
    for (Event event : batch.nonKernels()) {
      add(event, results);
    }
  }

  private void add(Event event, Consumer<Event> results) {
    if (event instanceof Allocation allocation && allocation.address() != 0) {
      spaceOf(allocation).allocate(allocation);
    } else if (event instanceof Deallocation free && free.address() != 0) {
      spaceOf(free).free(free.address());
    } else if (event instanceof DeepCopy copy) {
      DeepCopy.Transfer what = copy.transfer();
      CopyRow row =
          new CopyRow(
              what.fromSpace(),
              what.toSpace(),
              copy.site().timing(),
              1,
              what.bytes(),
              copy.durationNs());
      copies.merge(row.key(), row, CopyRow::plus);
      latestNs = copy.timeNs();
    } else if (event instanceof Tick tick) {
      closeWindow(tick.timeNs(), results);
    }
  }

  private Space spaceOf(MemoryEvent event) {
    Space space = spaces.computeIfAbsent(event.space(), Space::new);
    changed.add(space);
    latestNs = event.timeNs();
    return space;
  }

  @Override
  public void finish(Consumer<Event> results) {
    closeWindow(Math.max(startNs, latestNs), results);
  }

  private void closeWindow(long endNs, Consumer<Event> results) {
    if (!changed.isEmpty() || !copies.isEmpty()) {
      List<SpaceUsage> usage = changed.stream().map(Space::usage).toList();
      results.accept(
          new MemoryWindow(process, startNs, endNs, List.copyOf(copies.values()), usage));
    }
    changed.clear();
    copies.clear();
    startNs = endNs;
  }
}
