package io.kymo.events;

import java.util.List;

/**
 * Memory use in a window.
 *
 * @param copies the deep copies that ended in it, which add up
 * @param spaces the spaces that changed in it, as they stood at its end; each replaces the earlier
 *     state of its space
 */
public record MemoryWindow(
    ProcessInfo process, long timeNs, long endNs, List<CopyRow> copies, List<SpaceUsage> spaces)
    implements Window {

  public MemoryWindow {
    copies = List.copyOf(copies);
    spaces = List.copyOf(spaces);
  }
}
