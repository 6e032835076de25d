package io.kymo.processors.power;

import io.kymo.events.Meter;
import io.kymo.events.PowerSample;
import io.kymo.events.Tick;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Divides one meter's energy and time, slice by slice, among the processes that use it. */
final class Ledger {
  /** Long enough that a sensor's smoothing hardly crosses it. With many kernels, a whole sample. */
  private static final int WINDOW_SLICES = 50;

  /** After this long without a step, the meter's time becomes a gap. */
  private static final long SILENCE_NS = PowerSample.DELAY_LIMIT_NS - Tick.PERIOD_NS;

  /** Energy with its time. */
  record Usage(double joules, double seconds, double gapSeconds) {}

  private final Meter meter;

  /** A model knows only utilisation, which a fit would pass off as the power of kernels. */
  private final boolean isFitted;

  private final int number;
  private final Gpus gpus;
  private final Columns columns;
  private final PowerFit fit;
  private final EnergyCurve curve = new EnergyCurve();
  private final Deque<PowerSample.Step> unfitted = new ArrayDeque<>();
  private final Map<Track, Books> books = new LinkedHashMap<>();
  private final double[] sliceSeconds = new double[Columns.LIMIT];
  private final double[] windowSeconds = new double[Columns.LIMIT];
  private double windowJoules;
  private double windowLength;
  private long nextSlice = Long.MIN_VALUE;

  /** What the accounts in {@link #books} must add up to. */
  private double accountedJoules;

  private double accountedSeconds;

  /** A GPU's running totals while it had no user. Its next user takes those of its own lifetime. */
  private Usage unclaimed = new Usage(0, 0, 0);

  private double wattsBeforeJob = Double.NaN;
  private @Nullable Long latestMilliwatts;
  private String failure = "";

  Ledger(Meter meter, int number, Gpus gpus) {
    this.meter = meter;
    isFitted = meter.measured() && meter.counted();
    this.number = number;
    this.gpus = gpus;
    columns = new Columns(isFitted);
    fit = new PowerFit(meter);
  }

  long nextSlice() {
    return nextSlice;
  }

  /**
   * Takes the meter's part of a sample, and settles the slices that have their readings.
   *
   * @param someMissing whether the sample names a process of which nothing is known
   */
  void add(
      PowerSample.Readings readings,
      Collection<Track> members,
      boolean someMissing,
      long timeNs,
      boolean last) {
    for (Track track : members) {
      books.computeIfAbsent(
          track, joined -> new Books(joined, meter.part() != Meter.Part.GPU, unclaimed));
    }
    if (nextSlice == Long.MIN_VALUE) {
      nextSlice =
          Slice.indexOf(members.stream().mapToLong(track -> track.startNs).min().orElse(timeNs));
    }
    addSteps(readings);
    long readNs = Math.max(curve.endNs(), timeNs - SILENCE_NS) - Math.max(0, fit.delayNs());
    long endSlice =
        last ? Slice.indexOf(timeNs + Mixes.LEAD_NS) + 1 : Slice.indexOf(Math.min(timeNs, readNs));
    nextSlice = Math.max(nextSlice, endSlice - Track.STRETCH_LIMIT_NS / Slice.NS);
    for (; nextSlice < endSlice; nextSlice++) {
      settle(nextSlice, someMissing);
      while (!unfitted.isEmpty()
          && unfitted.getFirst().endNs() + Mixes.LEAD_NS <= fit.mixes.endNs()) {
        fit.add(unfitted.remove(), columns.count());
      }
      if (Math.floorMod(nextSlice + 1, WINDOW_SLICES) == 0 && columns.count() < Columns.LIMIT) {
        closeWindow();
      }
    }
    closeWindow();
    columns.reassign(this::pool);
  }

  private void addSteps(PowerSample.Readings readings) {
    failure = readings.failure().isEmpty() ? failure : readings.failure();
    latestMilliwatts = readings.meanMilliwatts();
    for (PowerSample.Step step : readings.steps()) {
      if (curve.add(step) && isFitted) {
        unfitted.add(step);

        Long milliwatts = step.milliwatts();
        if (milliwatts != null && isBeforeJob(step) && !(wattsBeforeJob < milliwatts / 1e3)) {
          wattsBeforeJob = milliwatts / 1e3;
        }
      }
    }
  }

  private boolean isBeforeJob(PowerSample.Step step) {
    return accountedSeconds == 0 && step.endNs() <= nextSlice * Slice.NS;
  }

  private void settle(long index, boolean someMissing) {
    curve.readTo((index + 1) * Slice.NS + fit.delayNs());
    boolean known = meter.counted() && !someMissing;
    double alive = 0;
    double anyAlive = 0;
    double allAlive = 0;
    double free = 1;
    double busySeconds = 0;
    for (Books each : books.values()) {
      double own = each.track.aliveIn(index);
      double busy = own > 0 ? busySeconds(each, index) : 0;
      anyAlive = Math.max(anyAlive, own);
      if (each.isUser && own > 0) {
        known &= each.track.isKnownIn(index) && !Double.isNaN(busy);
        alive = Math.max(alive, own);
        allAlive += own;
        // Within a slice, processes are taken to be independent.
        free *= 1 - Math.min(1, busy / Slice.SECONDS);
        busySeconds += busy;
      }
    }
    Arrays.fill(sliceSeconds, 0);
    double workSeconds = Math.min(alive, 1 - free) * Slice.SECONDS;
    sliceSeconds[Columns.OUTSIDE] = Slice.SECONDS - workSeconds;
    boolean attributed = known && curve.covered && curve.timed;
    for (Books each : books.values()) {
      double part = each.isUser && alive > 0 ? each.track.aliveIn(index) / allAlive : 0;
      if (part > 0) {
        each.meteredSeconds += curve.covered ? part * alive * Slice.SECONDS : 0;
        each.gapSeconds += curve.covered ? 0 : part * alive * Slice.SECONDS;
        each.unattributedJoules += attributed ? 0 : part * alive * curve.joules;
        if (known) {
          post(each, index, busySeconds > 0 ? workSeconds / busySeconds : 0, attributed);
        }
        if (attributed) {
          each.postOutside(
              each.track.aliveIn(index) * Slice.SECONDS,
              part * (alive * Slice.SECONDS - workSeconds));
        }
      }
    }
    if (isFitted) {
      fit.mixes.add(index, known ? sliceSeconds : null, columns.count());
    }
    if (alive == 0) {
      double seconds = anyAlive * Slice.SECONDS;
      unclaimed =
          new Usage(
              unclaimed.joules + anyAlive * curve.joules,
              unclaimed.seconds + (curve.covered ? seconds : 0),
              unclaimed.gapSeconds + (curve.covered ? 0 : seconds));
    } else if (attributed) {
      sliceSeconds[Columns.OUTSIDE] -= (1 - alive) * Slice.SECONDS;
      for (int i = 0; i < columns.count(); i++) {
        windowSeconds[i] += sliceSeconds[i];
      }
      windowJoules += alive * curve.joules;
      windowLength += alive * Slice.SECONDS;
    }
  }

  /** The process's time in work on this meter; NaN if that is unknown. */
  private double busySeconds(Books each, long index) {
    Slice slice = each.track.slice(index);
    if (slice == null || !slice.hasMore) {
      return slice == null || meter.part() == Meter.Part.GPU ? 0 : (double) slice.hostNs() / 1e9;
    }
    double ns = 0;
    for (int i = 0; i < slice.size; i++) {
      Activity activity = slice.activities[i];
      if (postingOf(activity, each) != Posting.ELSEWHERE && activity.role != Activity.Role.REGION) {
        ns += activity.role == Activity.Role.UNKNOWN ? Double.NaN : (double) slice.busyNs[i];
        if (!each.isUser && activity.device >= 0) {
          claim(each);
        }
      }
    }
    return ns / 1e9;
  }

  private Posting postingOf(Activity activity, Books each) {
    if (activity.postings.length <= number) {
      activity.postings = Arrays.copyOf(activity.postings, number + 1);
    }
    Posting posting = activity.postings[number];
    if (posting == null) {
      posting = isHere(activity, each.track) ? each.open(activity, columns) : Posting.ELSEWHERE;
      activity.postings[number] = posting;
    }
    return posting;
  }

  private boolean isHere(Activity activity, Track track) {
    return switch (activity.device) {
      case Activity.EVERYWHERE -> true;
      case Activity.HOST -> meter.part() != Meter.Part.GPU;
      default -> meter.equals(gpus.meterOf(track, activity.device));
    };
  }

  private void claim(Books each) {
    Usage before = each.unclaimedAtStart;
    double joules = unclaimed.joules - before.joules;
    each.isUser = true;
    each.meteredSeconds += unclaimed.seconds - before.seconds;
    each.gapSeconds += unclaimed.gapSeconds - before.gapSeconds;
    each.outside.joulesByTime += joules;
    accountedJoules += joules;
    books.values().forEach(other -> other.unclaimedAtStart = unclaimed);
  }

  private void post(Books each, long index, double sharedPart, boolean attributed) {
    Slice slice = each.track.slice(index);
    for (int i = 0; slice != null && i < slice.size; i++) {
      Posting posting = postingOf(slice.activities[i], each);
      double seconds = (double) slice.busyNs[i] / 1e9;
      if (posting.tenant != null) {
        sliceSeconds[posting.tenant.column] += sharedPart * seconds;
        sliceSeconds[Columns.OVERLAP] += (1 - sharedPart) * seconds;
      }
      if (attributed && seconds > 0 && posting != Posting.ELSEWHERE) {
        each.post(posting, seconds, sharedPart * seconds);
      }
    }
  }

  private void closeWindow() {
    if (windowLength > 0) {
      List<Account> accounts = new ArrayList<>();
      books.values().forEach(each -> each.closeWindow(accounts));
      accounts.forEach(
          account ->
              account.closeWindow(windowJoules, windowLength, windowSeconds, columns.count()));
      accountedJoules += windowJoules;
      accountedSeconds += windowLength;
      Arrays.fill(windowSeconds, 0);
      windowJoules = 0;
      windowLength = 0;
    }
  }

  private void pool(int column) {
    fit.pool(column);
    books.values().forEach(each -> each.pool(column));
  }

  /** Call it just after a revision. */
  void release(Track track) {
    Books gone = books.remove(track);
    accountedJoules = Math.max(0, accountedJoules - (gone == null ? 0 : gone.statedJoules));
  }

  /** Prices every account at the newest powers. */
  void revise(Map<Track, Statement> statements) {
    List<Books> users = books.values().stream().filter(each -> each.isUser).toList();
    if (!users.isEmpty()) {
      Powers powers =
          fit.solve(columns.count(), accountedSeconds > 0 ? accountedJoules / accountedSeconds : 0);
      double idleWatts = Double.isNaN(fit.idleWatts()) ? wattsBeforeJob : fit.idleWatts();
      Pricing pricing = new Pricing(meter, powers, idleWatts, users, accountedJoules);
      for (Books each : users) {
        pricing.state(
            each, latestMilliwatts, failure, Objects.requireNonNull(statements.get(each.track)));
      }
    }
  }
}
