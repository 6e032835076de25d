package io.kymo.processors.power;

import io.kymo.events.Batch;
import io.kymo.events.DeepCopy;
import io.kymo.events.DeviceProgress;
import io.kymo.events.Event;
import io.kymo.events.Fence;
import io.kymo.events.Gap;
import io.kymo.events.Kernel;
import io.kymo.events.KernelSample;
import io.kymo.events.Kind;
import io.kymo.events.Metadata;
import io.kymo.events.OpenWork;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Region;
import io.kymo.events.RegionPath;
import io.kymo.events.Site;
import io.kymo.events.Tick;
import io.kymo.events.Timing;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One process's work in slices of time, kept until the meters' readings for it have come. */
final class Track {
  /** Ticks come each second unless the collector is stopped, and then so were the meters. */
  static final long STRETCH_LIMIT_NS = 600_000_000_000L;

  /** About the entries that fit in an empty slice's memory. */
  private static final int SLICE_WEIGHT = 12;

  private static final int RECENT_LIMIT = 4096;

  final ProcessInfo process;
  final long startNs;
  final UsedGpus gpus = new UsedGpus();

  /** Slices are complete up to here: the latest tick, or less while a device has yet to report. */
  long knownNs;

  private long tickedNs;

  /** What came just before the next tick. */
  private @Nullable DeviceProgress progress;

  long endNs = Long.MAX_VALUE;

  /** Slices before this one have been let go. */
  long firstSlice;

  /** How much memory the slices take, in entries. */
  long weight;

  private final Map<Site, Activity> activities = new HashMap<>();
  private final NavigableMap<Long, Slice> slices = new TreeMap<>();
  private final Map<RegionPath, Long> forgottenRegionNs = new LinkedHashMap<>();

  /** The GPUs with work that was only launched, and since when. */
  private final Map<Integer, Long> launchedNs = new HashMap<>();

  /** Timed kernels by their site's hash; one may displace another. */
  private @Nullable Activity[] recent = new Activity[1024];

  private final QueueModel queues = new QueueModel();
  private Slice current;

  /** How far into {@link #current} a kernel may end and need no more than adding; else -1. */
  private long roomNs = -1;

  private boolean dropped;

  /** Whether the device has reported work since the latest tick without progress. */
  private boolean isTraced;

  Track(Event first) {
    process = first.process();
    startNs = first.timeNs();
    tickedNs = startNs;
    knownNs = startNs;
    firstSlice = Slice.indexOf(startNs);
    current = new Slice(firstSlice - 1);
  }

  void addKernels(Batch batch, int from, int to) {
    for (int i = addPlain(batch, from, to); i < to; i = addPlain(batch, i + 1, to)) {
      Kernel kernel = batch.kernel(i);
      addKernel(kernel.site(), kernel.timeNs(), kernel.durationNs(), kernel.selfNs());
    }
  }

  /** The loop that nearly every kernel takes. Returns the first for which it is not enough. */
  @SuppressWarnings("ReferenceEquality") // an equal site only takes the slower way
  private int addPlain(Batch batch, int from, int to) {
    for (int i = from; i < to; i++) {
      Kernel kernel = batch.kernel(i);
      Activity activity = recent[kernel.site().hashCode() & (recent.length - 1)];
      long offsetNs = kernel.timeNs() - current.startNs;
      if (activity == null
          || activity.site != kernel.site()
          || offsetNs < 0
          || offsetNs + kernel.durationNs() > roomNs) {
        return i;
      }
      add(activity, kernel.selfNs());
    }
    return to;
  }

  private void add(Activity activity, long ns) {
    if (ns > 0) {
      if (activity.slice != current) {
        current.open(activity);
        weight++;
      }
      current.busyNs[activity.entry] += ns;
    }
  }

  private void addKernel(Site site, long timeNs, long durationNs, long selfNs) {
    Activity activity = activityOf(site);

    gpus.use(activity.device, timeNs);
    if (site.timing() == Timing.LAUNCH) {
      addLaunch(site, activity.device, timeNs);
      return;
    }
    Long sinceNs = launchedNs.isEmpty() ? null : launchedNs.remove(activity.device);
    if (sinceNs != null) {
      fill(new Activity(activity.device), sinceNs, timeNs, 1);
    }
    if (site.timing() == Timing.DEVICE || site.timing() == Timing.SAMPLED) {
      isTraced |= site.timing() == Timing.DEVICE;
      fillLate(activity, timeNs, timeNs + durationNs, 1);
      return;
    }
    if (recent.length < 16 * Math.min(activities.size(), RECENT_LIMIT)) {
      recent = new Activity[4 * recent.length];
    }
    recent[site.hashCode() & (recent.length - 1)] = activity;
    activity.site = site;
    fill(activity, timeNs, timeNs + durationNs, (double) selfNs / Math.max(1, durationNs));
  }

  /** While the device reports, its next progress says since when a launch may have run. */
  private void addLaunch(Site site, int device, long timeNs) {
    Kernel placed = queues.place(site, timeNs);
    if (placed != null) {
      addKernel(placed.site(), placed.timeNs(), placed.durationNs(), placed.selfNs());
    } else if (!isTraced) {
      launchedNs.putIfAbsent(device, timeNs);
      roomNs = -1;
    }
  }

  void add(Event event) {
    if (event instanceof Region region) {
      fill(activityOf(region.site()), region.timeNs(), region.timeNs() + region.durationNs(), 1);
    } else if (event instanceof KernelSample sample) {
      queues.add(sample);
    } else if (event instanceof Fence fence && queues.isInUse()) {
      queues.add(fence);
    } else if (event instanceof DeviceProgress next) {
      progress = next;
    } else if (event instanceof DeepCopy copy && copy.site().timing() == Timing.DEVICE) {
      addKernel(copy.site(), copy.timeNs(), copy.durationNs() - copy.kernelNs(), 0);
    } else if (event instanceof DeepCopy copy && copy.site().timing() != Timing.LAUNCH) {
      double self = (double) copy.selfNs() / Math.max(1, copy.durationNs());
      fill(activityOf(copy.site()), copy.timeNs(), copy.timeNs() + copy.durationNs(), self);
    } else if (event instanceof Metadata fact) {
      gpus.add(fact);
    } else if (event instanceof Gap) {
      dropped = true;
    } else if (event instanceof Tick tick) {
      addTick(tick);
    } else if (event instanceof ProcessEnded) {
      endNs = Math.max(tickedNs, event.timeNs());
    }
  }

  private void addTick(Tick tick) {
    long completeNs =
        progress == null ? tick.timeNs() : Math.min(tick.timeNs(), progress.knownNs());
    Map<Integer, RegionPath> paths = new HashMap<>();
    Map<Integer, Runnable> innermostKernels = new TreeMap<>();
    for (OpenWork open : tick.open()) {
      RegionPath path = paths.getOrDefault(open.thread(), RegionPath.ROOT);
      Site site =
          new Site(
              process, open.thread(), open.kind(), open.name(), path, open.device(), open.timing());
      long soFarNs = Math.max(0, tick.timeNs() - open.sinceNs());
      if (open.kind() == Kind.REGION) {
        paths.put(open.thread(), path.child(open.name()));
        fill(activityOf(site), open.sinceNs(), tick.timeNs(), 1);
      } else if (open.timing() == Timing.LAUNCH && queues.isInUse()) {
        completeNs = Math.min(completeNs, open.sinceNs());
      } else if (open.kind().isKernel() && open.timing() != Timing.DEVICE) {
        innermostKernels.put(
            open.thread(), () -> addKernel(site, open.sinceNs(), soFarNs, soFarNs));
      }
    }
    innermostKernels.values().forEach(Runnable::run);
    launchedNs.forEach((gpu, sinceNs) -> fill(new Activity(gpu), sinceNs, tick.timeNs(), 1));
    if (dropped) {
      fill(new Activity(Activity.EVERYWHERE), tickedNs, tick.timeNs(), 1);
    }
    dropped = false;
    tickedNs = Math.max(tickedNs, tick.timeNs());
    if (progress != null && progress.untimed() > 0) {
      long sinceNs = Math.max(knownNs, progress.untimedSinceNs());
      gpus.usedBy(Long.MAX_VALUE).forEach(gpu -> fillLate(new Activity(gpu), sinceNs, tickedNs, 1));
    }
    knownNs = Math.max(knownNs, completeNs);
    isTraced &= progress != null;
    progress = null;
    current = new Slice(Slice.indexOf(tickedNs) - 1);
    roomNs = -1;
  }

  private Activity activityOf(Site site) {
    Activity activity = activities.get(site);
    if (activity == null) {
      activity = new Activity(site, gpus.newest());
      activities.put(site, activity);
    }
    return activity;
  }

  /** What lies before the latest tick was added then, as open work. */
  private void fill(Activity activity, long fromNs, long toNs, double part) {
    fillLate(activity, Math.max(fromNs, tickedNs), toNs, part);
  }

  private void fillLate(Activity activity, long fromNs, long toNs, double part) {
    long atNs = Math.max(Math.max(fromNs, firstSlice * Slice.NS), toNs - STRETCH_LIMIT_NS);
    while (atNs < toNs && toNs - atNs <= STRETCH_LIMIT_NS) {
      if (atNs < current.startNs || atNs - current.startNs >= Slice.NS) {
        current = slices.computeIfAbsent(Slice.indexOf(atNs), this::newSlice);
      }
      long ns = Math.min(toNs - atNs, Slice.NS - (atNs - current.startNs));
      add(activity, Math.round(part * (double) ns));
      atNs += ns;
      roomNs = launchedNs.isEmpty() && current.startNs >= tickedNs ? Slice.NS : -1;
    }
  }

  private Slice newSlice(long index) {
    weight += SLICE_WEIGHT;
    return new Slice(index);
  }

  @Nullable Slice slice(long index) {
    return slices.get(index);
  }

  void forgetBefore(long index) {
    firstSlice = Math.max(firstSlice, index);
    Map<Long, Slice> old = slices.headMap(index);
    for (Slice slice : old.values()) {
      weight -= SLICE_WEIGHT + slice.size;
      for (int i = 0; i < slice.size; i++) {
        Activity activity = slice.activities[i];
        activity.slice = activity.slice == slice ? null : activity.slice;
      }
      addRegions(slice, forgottenRegionNs);
    }
    old.clear();
  }

  Map<RegionPath, Long> regionNsBefore(long index) {
    Map<RegionPath, Long> ns = new LinkedHashMap<>(forgottenRegionNs);
    slices.headMap(index).values().forEach(slice -> addRegions(slice, ns));
    return ns;
  }

  private static void addRegions(Slice slice, Map<RegionPath, Long> ns) {
    for (int i = 0; i < slice.size; i++) {
      if (slice.activities[i].role == Activity.Role.REGION) {
        ns.merge(slice.activities[i].path, slice.busyNs[i], Long::sum);
      }
    }
  }

  /** How much of a slice the process was alive for, from 0 to 1. */
  double aliveIn(long slice) {
    long fromNs = slice * Slice.NS;
    return (double) Math.max(0, Math.min(endNs, fromNs + Slice.NS) - Math.max(startNs, fromNs))
        / Slice.NS;
  }

  boolean isKnownIn(long slice) {
    return slice >= firstSlice && (hasEnded() || (slice + 1) * Slice.NS <= knownNs);
  }

  boolean hasEnded() {
    return endNs != Long.MAX_VALUE;
  }
}
