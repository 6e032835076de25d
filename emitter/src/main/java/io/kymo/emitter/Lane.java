package io.kymo.emitter;

import io.kymo.events.Kind;
import io.kymo.events.Site;
import io.kymo.events.Timing;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One thread's stack of open work. Each stretch of time between two callbacks goes to the frame on
 * top, which is why self times never count anything twice.
 */
final class Lane {
  final int thread;
  private final Scope root;
  Scope scope;
  long nowNs = Long.MIN_VALUE;

  /** Open regions that were too deep or too many for a frame; they belong to the one around. */
  int flattenedRegions;

  /** What the ring's records leave out: their time's origin, and the latest id begun here. */
  long anchorNs;

  long latestId;

  /** A copy that was open at a gap, whose end may yet come. */
  @Nullable Frame interruptedCopy;

  private Frame[] frames = new Frame[8];
  private int depth;

  Lane(int thread, Scope root) {
    this.thread = thread;
    this.root = root;
    this.scope = root;
  }

  /** A clock correction may step back by some nanoseconds; a thread's time never does. */
  void advance(long timeNs) {
    long later = Math.max(timeNs, nowNs);
    if (depth > 0) {
      frames[depth - 1].selfNs += later - nowNs;
    }
    nowNs = later;
  }

  /** Moves on to the end of some kernels that took no frame, and lasted {@code busyNs} in all. */
  void advancePastKernels(long timeNs, long busyNs) {
    advance(timeNs);
    if (depth > 0) {
      frames[depth - 1].selfNs -= busyNs;
    }
  }

  void leaveAllRegions() {
    scope = root;
    flattenedRegions = 0;
  }

  int depth() {
    return depth;
  }

  Frame frame(int index) {
    return frames[index];
  }

  Frame open(Site site, long id, int gaps) {
    Frame frame = depth < frames.length ? frames[depth] : null;
    if (frame == null) {
      frame = newFrame(site);
    }
    depth++;
    frame.site = site;
    frame.id = id;
    frame.startNs = nowNs;
    frame.selfNs = 0;
    frame.gapsBefore = gaps;
    frame.launch = null;
    return frame;
  }

  private Frame newFrame(Site site) {
    if (depth == frames.length) {
      frames = Arrays.copyOf(frames, 2 * depth);
    }
    frames[depth] = new Frame(site);
    return frames[depth];
  }

  /** Closes the top frame, which stays valid until the next {@link #open}. */
  void pop() {
    depth--;
  }

  /** Takes any frame out, for good. */
  Frame remove(int index) {
    Frame frame = frames[index];
    System.arraycopy(frames, index + 1, frames, index, depth - index - 1);
    frames[--depth] = null;
    return frame;
  }

  /** For work of which, after all, only the launch was timed. Does nothing for index -1. */
  void demoteToLaunch(int index) {
    if (index >= 0) {
      frames[index].site = frames[index].site.on(frames[index].site.device(), Timing.LAUNCH);
    }
  }

  /** The kernel or copy that the thread is in, if the device is to time it. */
  @Nullable Launch innermostLaunch() {
    int index = depth - 1;
    while (index >= 0 && frames[index].site.kind() == Kind.FENCE) {
      index--;
    }
    Launch launch = index < 0 ? null : frames[index].launch;
    return launch == null || launch.abandoned ? null : launch;
  }

  /** The index of the innermost frame of this kind, or -1. */
  int innermost(Kind kind) {
    int index = depth - 1;
    while (index >= 0 && frames[index].site.kind() != kind) {
      index--;
    }
    return index;
  }

  /** The index of the frame with this id, or -1. */
  int indexOf(long id) {
    int index = id == Frame.NO_ID ? -1 : depth - 1;
    while (index >= 0 && frames[index].id != id) {
      index--;
    }
    return index;
  }
}
