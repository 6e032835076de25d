package io.kymo.emitter;

import io.kymo.events.DeepCopy;
import io.kymo.events.Kind;
import io.kymo.events.OpenWork;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessStarted;
import io.kymo.events.ProcessState;
import io.kymo.events.RegionPath;
import io.kymo.events.Span;
import io.kymo.events.Tick;
import io.kymo.events.Timing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Pairs one process's begin and end callbacks into spans, whether they come from a ring or from
 * Java. For each callback, call {@link #callback} and then the method for its kind.
 */
final class Pairer {
  static final int REGION_DEPTH_LIMIT = 1024;

  /** More open work than this on one thread is not nesting, but ends that will never come. */
  private static final int STACK_LIMIT = REGION_DEPTH_LIMIT + 256;

  private static final int LISTED_OPEN_LIMIT = 4096;

  final Ledger ledger;
  final LabelPool labels = new LabelPool();
  final Sections sections;
  final GpuClocks gpuClocks;

  private final Strays strays;
  private final List<Lane> lanes = new ArrayList<>();
  private final Scope.Budget budget = new Scope.Budget();

  /** Regions that were open when their thread ended. */
  private final List<OpenWork> orphanedRegions = new ArrayList<>();

  private @Nullable DeviceJoiner joiner;
  private long tickedNs;
  private long nextTickNs;

  Pairer(ProcessInfo process, long startNs, String command) {
    this(process, startNs, command, new HashMap<>());
  }

  /** With the busy times of the GPUs, by id, that the job's processes here share. */
  Pairer(ProcessInfo process, long startNs, String command, Map<String, BusyTime> gpus) {
    gpuClocks = new GpuClocks(gpus);
    ledger = new Ledger(process);
    sections = new Sections(ledger);
    strays = new Strays(ledger);
    tickedNs = startNs;
    nextTickNs = wholeTicks(startNs) + Tick.PERIOD_NS;
    ledger.add(new ProcessStarted(process, startNs, command));
  }

  /** Made at the first sign of device times. */
  DeviceJoiner joiner() {
    if (joiner == null) {
      joiner =
          new DeviceJoiner(
              ledger, new Scope(ledger.process, 0, RegionPath.ROOT, budget), gpuClocks);
    }
    return joiner;
  }

  Lane newLane(int thread) {
    Lane lane = new Lane(thread, new Scope(ledger.process, thread, RegionPath.ROOT, budget));
    lanes.add(lane);
    return lane;
  }

  void callback(Lane lane, long timeNs) {
    tickUpTo(timeNs);
    ledger.received++;
    lane.advance(timeNs);
  }

  long tickedNs() {
    return tickedNs;
  }

  long nextTickNs() {
    return nextTickNs;
  }

  void tickUpTo(long timeNs) {
    if (timeNs >= nextTickNs) {
      tick(wholeTicks(timeNs));
    }
  }

  private static long wholeTicks(long timeNs) {
    return timeNs - Math.floorMod(timeNs, Tick.PERIOD_NS);
  }

  private void tick(long timeNs) {
    List<OpenWork> open = new ArrayList<>();
    for (Lane lane : lanes) {
      for (int i = 0; i < lane.depth(); i++) {
        open.add(lane.frame(i).describe());
      }
    }
    open.addAll(orphanedRegions);
    sections.describe(open);
    strays.describe(open);
    if (joiner != null) {
      joiner.stateProgress(timeNs);
    }
    ledger.tick(timeNs, open.subList(0, Math.min(open.size(), LISTED_OPEN_LIMIT)));
    tickedNs = timeNs;
    nextTickNs = wholeTicks(timeNs) + Tick.PERIOD_NS;
  }

  /** Closes the last window, no earlier than any event so far. */
  void end(long timeNs, ProcessState state, String cause) {
    long endNs = Math.max(timeNs, tickedNs);
    for (Lane lane : lanes) {
      endNs = Math.max(endNs, lane.nowNs);
    }
    if (joiner != null) {
      joiner.cutOff(endNs, state == ProcessState.FINISHED);
    }
    tick(endNs);
    ledger.add(new ProcessEnded(ledger.process, endNs, state, cause));
  }

  /** Begins a kernel or fence. */
  void begin(Lane lane, Label label, long id) {
    open(lane, label, id);
  }

  private Frame open(Lane lane, Label label, long id) {
    if (lane.depth() >= STACK_LIMIT) {
      int oldest = 0;
      while (lane.frame(oldest).site.kind() == Kind.REGION) {
        oldest++;
      }
      strays.add(lane.remove(oldest), lane);
    }
    Frame top = lane.depth() == 0 ? null : lane.frame(lane.depth() - 1);
    if (top != null && top.launch != null && top.site.kind().isKernel() && label.kind.isKernel()) {
      top.launch.abandoned = true;
    }
    Frame frame = lane.open(label.siteIn(lane.scope), id, ledger.gaps);
    frame.launch = label.timing == Timing.DEVICE ? new Launch() : null;
    return frame;
  }

  /** Ends the kernel or fence with this id, wherever it began. */
  void end(Lane lane, long id) {
    int top = lane.depth() - 1;
    if (top >= 0 && lane.frame(top).id == id && id != Frame.NO_ID) {
      lane.pop();
      close(lane, lane.frame(top));
    } else {
      endOutOfOrder(lane, id);
    }
  }

  private void endOutOfOrder(Lane lane, long id) {
    Frame stray = strays.remove(id);
    if (stray != null) {
      emit(stray, lane.nowNs);
      return;
    }
    for (Lane owner : lanes) {
      int index = owner.indexOf(id);
      if (index >= 0) {
        owner.advance(lane.nowNs);
        emit(owner.remove(index), owner.nowNs);
        return;
      }
    }
    ledger.unmatched(lane, "end of a kernel or fence with no begin");
  }

  /** Emits a frame that has just left the top of its lane. */
  private void close(Lane lane, Frame frame) {
    if (frame.launch != null && lane.innermost(Kind.COPY) >= 0) {
      frame.launch.carryOut(lane.frame(lane.innermost(Kind.COPY)).launch);
    }
    if (frame.site.kind() == Kind.FENCE && lane.depth() > 0) {
      Frame waiter = lane.frame(lane.depth() - 1);
      if (waiter.site.kind() != Kind.REGION) {
        waiter.selfNs += frame.selfNs;
        frame.selfNs = 0;
      }
    }
    emit(frame, lane.nowNs);
  }

  private void emit(Frame frame, long endNs) {
    long durationNs = Math.max(0, endNs - frame.startNs);
    emit(
        frame,
        Span.of(
            frame.site, frame.startNs, durationNs, frame.selfNs, frame.gapsBefore != ledger.gaps));
  }

  private void emit(Frame frame, Span span) {
    if (frame.launch == null) {
      ledger.add(span);
    } else {
      joiner().end(frame.launch, span);
    }
  }

  void push(Lane lane, Label label) {
    boolean fits = lane.flattenedRegions == 0 && lane.scope.path.depth() < REGION_DEPTH_LIMIT;
    Scope inner = fits ? lane.scope.enter(label) : null;
    if (inner == null) {
      lane.flattenedRegions++;
      ledger.noticeOnce(
          lane.nowNs,
          "Regions past 1,024 levels or 65,536 distinct paths count as the region around them.");
      return;
    }
    open(lane, label, Frame.NO_ID).outer = lane.scope;
    lane.scope = inner;
  }

  void pop(Lane lane) {
    if (lane.flattenedRegions > 0) {
      lane.flattenedRegions--;
      return;
    }
    int index = lane.innermost(Kind.REGION);
    if (index < 0) {
      ledger.unmatched(lane, "pop with no push");
      return;
    }
    Frame region = lane.frame(index);
    while (lane.depth() > index + 1) {
      Frame unended = lane.remove(index + 1);
      region.selfNs += unended.selfNs;
      unended.selfNs = 0;
      strays.add(unended, lane);
    }
    lane.pop();
    lane.scope = Objects.requireNonNull(region.outer);
    emit(region, lane.nowNs);
  }

  void beginCopy(Lane lane, DeepCopy.Transfer transfer, Timing timing) {
    String name = transfer.fromSpace() + " -> " + transfer.toSpace();
    open(lane, labels.of(Kind.COPY, name, null, timing), Frame.NO_ID).transfer = transfer;
  }

  void endCopy(Lane lane) {
    int index = lane.innermost(Kind.COPY);
    Frame copy = index < 0 ? lane.interruptedCopy : lane.remove(index);
    lane.interruptedCopy = null;
    if (copy == null) {
      ledger.unmatched(lane, "end of a deep copy with no begin");
      return;
    }
    emit(
        copy,
        new DeepCopy(
            copy.site,
            copy.startNs,
            lane.nowNs - copy.startNs,
            copy.selfNs,
            copy.gapsBefore != ledger.gaps,
            Objects.requireNonNull(copy.transfer)));
  }

  /** The lane's thread has ended, and another takes its place. */
  void handOver(Lane lane) {
    while (lane.depth() > 0) {
      Frame frame = lane.remove(0);
      if (frame.site.kind() != Kind.REGION) {
        strays.add(frame, lane);
      } else if (orphanedRegions.size() < LISTED_OPEN_LIMIT) {
        // Under a number of their own, or they would seem to enclose the next thread's regions.
        int thread = Integer.MAX_VALUE - orphanedRegions.size() + frame.site.regions().depth();
        orphanedRegions.add(new OpenWork(thread, Kind.REGION, frame.site.name(), frame.startNs));
      }
    }
    lane.leaveAllRegions();
  }

  /**
   * Callbacks of this thread were dropped, so its stack cannot be trusted. Follow with {@link
   * #reopen} for each region that is open now.
   */
  void interrupt(Lane lane, long timeNs) {
    ledger.gaps++;
    ledger.stateDrops(timeNs);
    while (lane.depth() > 0) {
      Frame frame = lane.remove(0);
      if (frame.site.kind() == Kind.COPY) {
        lane.interruptedCopy = frame;
      } else if (frame.site.kind() != Kind.REGION) {
        strays.add(frame, lane);
      }
    }
    lane.leaveAllRegions();
    lane.advance(timeNs);
  }

  void reopen(Lane lane, Label label, long startNs) {
    int depth = lane.depth();
    push(lane, label);
    if (lane.depth() > depth) {
      lane.frame(depth).startNs = Math.min(startNs, lane.nowNs);
      lane.frame(depth).gapsBefore = -1;
    }
  }
}
