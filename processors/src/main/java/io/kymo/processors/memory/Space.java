package io.kymo.processors.memory;

import io.kymo.events.Allocation;
import io.kymo.events.SpaceUsage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** What is live in one memory space of one process. Sizes come from allocations alone. */
final class Space {
  private final String name;
  private final Map<Long, Allocation> byAddress = new HashMap<>();
  private final NavigableSet<Allocation> largestFirst = new TreeSet<>(Space::compare);
  private long liveBytes;
  private long peakBytes;
  private long allocations;
  private long unknownFrees;
  private List<SpaceUsage.View> largestAtPeak = List.of();

  /** While use is still rising, listing the Views at each new peak would be wasted. */
  private boolean atUnlistedPeak;

  Space(String name) {
    this.name = name;
  }

  private static int compare(Allocation a, Allocation b) {
    int order = Long.compare(b.bytes(), a.bytes());
    return order != 0 ? order : Long.compareUnsigned(a.address(), b.address());
  }

  void allocate(Allocation allocation) {
    if (byAddress.containsKey(allocation.address())) {
      free(allocation.address()); // its free was dropped, or made while tools were paused
    }
    if (liveBytes + allocation.bytes() < 0) {
      return; // no machine holds that much, so the allocation failed
    }
    byAddress.put(allocation.address(), allocation);
    largestFirst.add(allocation);
    allocations++;
    liveBytes += allocation.bytes();
    if (liveBytes > peakBytes) {
      peakBytes = liveBytes;
      atUnlistedPeak = true;
    }
  }

  void free(long address) {
    Allocation allocation = byAddress.remove(address);
    if (allocation == null) {
      unknownFrees++;
      return;
    }
    listPeak();
    largestFirst.remove(allocation);
    liveBytes -= allocation.bytes();
  }

  private void listPeak() {
    if (atUnlistedPeak) {
      atUnlistedPeak = false;
      largestAtPeak = largest();
    }
  }

  private List<SpaceUsage.View> largest() {
    List<SpaceUsage.View> views = new ArrayList<>();
    for (Allocation allocation : largestFirst) {
      if (views.size() == SpaceUsage.LISTED_VIEWS) {
        break;
      }
      views.add(new SpaceUsage.View(allocation.label(), allocation.bytes()));
    }
    return views;
  }

  SpaceUsage usage() {
    listPeak();
    return new SpaceUsage(
        name,
        peakBytes,
        liveBytes,
        byAddress.size(),
        allocations,
        unknownFrees,
        largestAtPeak,
        largest());
  }
}
