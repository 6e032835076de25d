package io.kymo.processors.power;

import io.kymo.events.Metadata;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The GPUs of one process, by the index that it knows them by. */
final class UsedGpus {
  private final Map<Integer, String> ids = new HashMap<>();
  private final Map<Integer, Long> firstUseNs = new TreeMap<>();
  private int newest = Activity.HOST;

  /** Takes any metadata. */
  void add(Metadata fact) {
    String index =
        fact.key().startsWith(Metadata.GPU_KEY)
            ? fact.key().substring(Metadata.GPU_KEY.length())
            : "";
    if (index.matches("\\d{1,3}")) {
      ids.put(Integer.parseInt(index), fact.value());
    }
  }

  void use(int device, long timeNs) {
    if (device != Activity.HOST && firstUseNs.putIfAbsent(device, timeNs) == null) {
      newest = device;
    }
  }

  /** The one whose first use came last; the host if there is none. */
  int newest() {
    return newest;
  }

  /** Empty if the process did not say. */
  String id(int index) {
    return ids.getOrDefault(index, "");
  }

  /** Those on which it had work by then. */
  List<Integer> usedBy(long timeNs) {
    return firstUseNs.entrySet().stream()
        .filter(use -> use.getValue() < timeNs)
        .map(Map.Entry::getKey)
        .toList();
  }
}
