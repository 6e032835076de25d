package io.kymo.events.summary;

import io.kymo.events.Result;
import io.kymo.events.ResultWindow;
import io.kymo.events.Tick;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One processor's results over all processes.
 *
 * @param count how many there were
 * @param latest the last of them, oldest first
 */
public record ProcessorResults(String processor, long count, List<Result.Plain> latest) {

  /** By the processors' names. */
  static List<ProcessorResults> of(List<ProcessSummary> processes) {
    Map<String, List<ResultWindow>> windows = new TreeMap<>();
    for (ProcessSummary process : processes) {
      for (ResultWindow window : process.results()) {
        windows.computeIfAbsent(window.processor(), name -> new ArrayList<>()).add(window);
      }
    }
    return windows.values().stream().map(ProcessorResults::merge).toList();
  }

  /** One process's results stay in the order in which they came, which may be a ranking. */
  private static ProcessorResults merge(List<ResultWindow> windows) {
    List<Result.Plain> all = new ArrayList<>();
    windows.forEach(window -> all.addAll(window.latest()));
    if (windows.size() > 1) {
      all.sort(
          Comparator.comparingLong(
              result -> result.process().epochSeconds() * Tick.PERIOD_NS + result.timeNs()));
    }
    return new ProcessorResults(
        windows.get(0).processor(),
        windows.stream().mapToLong(ResultWindow::count).sum(),
        List.copyOf(all.subList(Math.max(0, all.size() - ResultWindow.KEPT_RESULTS), all.size())));
  }
}
