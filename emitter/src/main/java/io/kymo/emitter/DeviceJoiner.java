package io.kymo.emitter;

import io.kymo.events.Device;
import io.kymo.events.DeviceProgress;
import io.kymo.events.GpuUse;
import io.kymo.events.Kernel;
import io.kymo.events.Site;
import io.kymo.events.Span;
import io.kymo.events.Timing;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Joins the work that a device has run to the calls that submitted it, and through them to the
 * kernel or copy that was open on the calling thread.
 */
final class DeviceJoiner {
  /** Seconds of launches at the highest rate. Past it the oldest goes without its device time. */
  private static final int SUBMISSION_LIMIT = 500_000;

  private static final int NAMED_AT_CUT_OFF = 4;
  private static final int NAME_LIMIT = 100;

  private final GpuClocks clocks;
  private final Ledger ledger;
  private final Scope unplaced;

  /** By the call's number, oldest first. */
  private final Map<Integer, Submission> submissions = new LinkedHashMap<>();

  /** Sites are shared among spans, so that they stay cheap as keys. */
  private final Map<Site, Site> sites = new HashMap<>();

  /** When the latest kernel ended on each of Kokkos's streams, which run theirs in order. */
  private final Map<Device, Long> latestEndNs = new HashMap<>();

  /** Those with device time that have not ended on the host, as one that threw never will. */
  private final Set<Launch> unended = new HashSet<>();

  private final Set<String> firstCutOff = new LinkedHashSet<>();
  private boolean active;
  private long settledNs = Long.MIN_VALUE;
  private long dropped;
  private long untimed;
  private long statedUntimed;
  private long statedKnownNs;
  private long untimedSinceNs = Long.MAX_VALUE;

  private static final class Submission {
    final @Nullable Launch owner;
    final Scope scope;
    final long timeNs;
    final long droppedBefore;
    boolean oneKernel;
    boolean answered;

    Submission(@Nullable Launch owner, Scope scope, long timeNs, long droppedBefore) {
      this.owner = owner;
      this.scope = scope;
      this.timeNs = timeNs;
      this.droppedBefore = droppedBefore;
    }
  }

  /**
   * For one process.
   *
   * @param unplaced for work that came from no known thread
   */
  DeviceJoiner(Ledger ledger, Scope unplaced, GpuClocks clocks) {
    this.ledger = ledger;
    this.unplaced = unplaced;
    this.clocks = clocks;
  }

  /** A call may be stated again, when it turns out to submit nothing. */
  void submit(@Nullable Lane lane, int call, boolean oneKernel, long timeNs) {
    Submission submission = submissions.get(call);
    if (submission == null) {
      Launch owner = lane == null ? null : lane.innermostLaunch();
      submission = new Submission(owner, lane == null ? unplaced : lane.scope, timeNs, dropped);
      submissions.put(call, submission);
      if (owner != null) {
        owner.awaited++;
      }
    }
    submission.oneKernel = oneKernel;
    if (submissions.size() > SUBMISSION_LIMIT) {
      close(
          Objects.requireNonNull(submissions.remove(submissions.keySet().iterator().next())), true);
    }
  }

  /** Takes one piece of work. It keeps its own label unless a kernel or copy submitted it. */
  void addWork(int call, Label label, Device device, long startNs, long durationNs) {
    Submission submission = submissions.get(call);
    if (submission != null && submission.owner != null) {

      submission.owner.addWork(device, startNs, durationNs);
      if (submission.owner.onHost == null) {
        unended.add(submission.owner);
      }
    } else if (submission == null && ledger.dropped > 0) {
      untimed++; // probably a Kokkos kernel's, whose callbacks are among the dropped
      untimedSinceNs = Math.min(untimedSinceNs, startNs);
    } else {
      Site site = label.siteIn(submission == null ? unplaced : submission.scope);
      ledger.received += 2;
      ledger.add(new Kernel(shared(site.on(device, Timing.DEVICE)), startNs, durationNs, 0, false));
    }
    if (submission != null) {
      submission.answered = true;
      if (submission.oneKernel) {
        submissions.remove(call);
        close(submission, false);
      }
    }
  }

  /**
   * Calls that began before this time will yield no more work.
   *
   * @param droppedSoFar pieces of work that never will be reported
   * @param last whether tracing has stopped
   */
  void settle(long timeNs, long droppedSoFar, boolean last) {
    settledNs = timeNs;
    dropped = droppedSoFar;
    active = !last;
    for (Iterator<Submission> each = submissions.values().iterator(); each.hasNext(); ) {
      Submission submission = each.next();
      if (submission.timeNs >= timeNs && !last) {
        break;
      }
      each.remove();
      close(submission, submission.timeNs >= timeNs || dropped > submission.droppedBefore);
    }
  }

  /**
   * The process has ended. If it hung on the device, the oldest unreported launch is the suspect.
   */
  void cutOff(long timeNs, boolean finished) {
    active = false;
    submissions.values().forEach(submission -> close(submission, true));
    submissions.clear();
    untimed += unended.size();
    if (!finished && !firstCutOff.isEmpty()) {
      ledger.noticeOnce(
          timeNs,
          "The oldest launches that the GPU had not reported as finished: "
              + String.join(", ", firstCutOff));
    }
  }

  /** Silence about a copy or a graph means that it had no work, unless there is reason to doubt. */
  private void close(Submission submission, boolean inDoubt) {
    boolean lost = !submission.answered && (submission.oneKernel || inDoubt);
    Launch owner = submission.owner;
    if (owner != null) {
      if (lost && !active && owner.onHost != null) {
        noteCutOff(owner.onHost.name());
      }
      owner.untimed |= lost;
      owner.awaited--;
      emitIfComplete(owner);
    } else if (lost) {
      untimed++;
      untimedSinceNs = Math.min(untimedSinceNs, submission.timeNs);
    }
  }

  private void noteCutOff(String name) {
    if (firstCutOff.size() < NAMED_AT_CUT_OFF) {
      firstCutOff.add(name.length() > NAME_LIMIT ? name.substring(0, NAME_LIMIT) + "..." : name);
    }
  }

  /** Takes the span of a kernel or copy that has ended on the host. */
  void end(Launch launch, Span onHost) {
    launch.onHost = onHost;
    unended.remove(launch);
    launch.untimed |= onHost.site().timing() != Timing.DEVICE;
    ledger.withheld += 2;
    emitIfComplete(launch);
  }

  private void emitIfComplete(Launch launch) {
    if (launch.onHost == null || launch.awaited > 0) {
      return;
    }
    ledger.withheld -= 2;
    Device stream = launch.onHost.site().device();
    if (launch.untimed) {
      untimed++;
      long queuedUntilNs =
          active || stream == null
              ? Long.MIN_VALUE
              : latestEndNs.getOrDefault(stream, Long.MIN_VALUE);
      untimedSinceNs = Math.min(untimedSinceNs, Math.max(launch.onHost.timeNs(), queuedUntilNs));
    } else if (stream != null && launch.device != null) {
      latestEndNs.put(stream, launch.startNs + launch.durationNs);
    }
    ledger.add(launch.toSpan(launch.onHost, this::shared));
    if (launch.copy != null) {
      launch.copy.addKernel(launch);
      emitIfComplete(launch.copy);
    }
  }

  private Site shared(Site site) {
    if (sites.size() > Scope.Budget.SITES) {
      sites.clear();
    }
    return sites.computeIfAbsent(site, Function.identity());
  }

  /** Just before a tick. */
  void stateProgress(long timeNs) {
    // One launch may be many records, as a graph is, and one record may be missed by two launches.
    long untimedSoFar = Math.max(untimed, dropped);
    List<GpuUse> gpus = clocks.take();
    if (active || untimedSoFar > statedUntimed || !gpus.isEmpty()) {
      long knownNs = active ? Math.min(timeNs, settledNs) : timeNs;
      for (Submission submission : submissions.values()) {
        knownNs = submission.owner == null ? knownNs : Math.min(knownNs, submission.owner.startNs);
      }
      long sinceNs = untimedSinceNs != Long.MAX_VALUE ? untimedSinceNs : statedKnownNs;
      ledger.add(
          new DeviceProgress(
              ledger.process, timeNs, knownNs, untimedSoFar - statedUntimed, sinceNs, gpus));
      statedUntimed = untimedSoFar;
      statedKnownNs = knownNs;
      untimedSinceNs = Long.MAX_VALUE;
    }
  }
}
