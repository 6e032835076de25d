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
import org.jspecify.annotations.Nullable;

/** Divides one meter's energy and time, slice by slice, among the processes that use it. */
final class Ledger {
  /** Long enough that a sensor's smoothing hardly crosses it. A window ends with a step. */
  private static final long WINDOW_NS = 250_000_000;

  /** With many kernels, each window costs more. */
  private static final long CROWDED_WINDOW_NS = 900_000_000;

  /** After this long without a step, the meter's time becomes a gap. */
  private static final long SILENCE_NS = PowerSample.DELAY_LIMIT_NS - Tick.PERIOD_NS;

  /** Energy with its time. */
  record Usage(double joules, double seconds, double gapSeconds) {
    Usage plus(Usage other, int sign) {
      return new Usage(
          joules + sign * other.joules,
          seconds + sign * other.seconds,
          gapSeconds + sign * other.gapSeconds);
    }
  }

  private final Meter meter;

  /** A model knows only utilisation, which a fit would pass off as the power of kernels. */
  private final boolean isFitted;

  private final Workload workload;
  private final Columns columns;
  private final PowerFit fit;
  private final EnergyCurve curve = new EnergyCurve();
  private final Deque<PowerSample.Step> unfitted = new ArrayDeque<>();
  private final Map<Track, Books> books = new LinkedHashMap<>();
  private final double[] sliceSeconds = new double[Columns.LIMIT];
  private final double[] windowSeconds = new double[Columns.LIMIT];
  private double windowJoules;
  private double windowLength;
  private long firstSlice = Long.MIN_VALUE;
  private long nextSlice;

  /** What the accounts in {@link #books} must add up to. */
  private double accountedJoules;

  private double accountedSeconds;

  /** A GPU's running totals while it had no user. Its next user takes those of its own lifetime. */
  private Usage unclaimed = new Usage(0, 0, 0);

  private @Nullable Long latestMilliwatts;
  private String failure = "";

  Ledger(Meter meter, int number, Gpus gpus) {
    this.meter = meter;
    isFitted = meter.measured() && meter.counted();
    workload = new Workload(meter, number, gpus);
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
          track, joined -> new Books(joined, columns, meter.part() != Meter.Part.GPU, unclaimed));
    }
    if (firstSlice == Long.MIN_VALUE) {
      firstSlice =
          Slice.indexOf(members.stream().mapToLong(track -> track.startNs).min().orElse(timeNs));
      nextSlice = firstSlice;
    }
    addSteps(readings);
    long endSlice =
        last
            ? Slice.indexOf(timeNs + Mixes.LEAD_NS) + 1
            : Math.min(Slice.indexOf(timeNs) - Workload.QUIET_SLICES, readSlices(readings, timeNs));
    nextSlice = Math.max(nextSlice, endSlice - Track.STRETCH_LIMIT_NS / Slice.NS);
    for (; nextSlice < endSlice; nextSlice++) {
      settle(nextSlice, meter.counted() && !someMissing);
      while (!unfitted.isEmpty()
          && unfitted.getFirst().endNs() + Mixes.LEAD_NS <= fit.mixes.endNs()) {
        fit.add(unfitted.remove(), columns.count());
      }
      long windowNs =
          Math.max(
              4 * meter.averagingNs(),
              columns.count() < Columns.LIMIT ? WINDOW_NS : CROWDED_WINDOW_NS);
      if (!curve.covered
          || (curve.stepEnded && windowLength * 1e9 >= (double) (windowNs - Slice.NS))) {
        closeWindow();
      }
    }
    if (last) {
      closeWindow();
    }
  }

  /** A meter that has failed is not waited for, since all the work of that time must be held. */
  private long readSlices(PowerSample.Readings readings, long timeNs) {
    long readNs = Math.max(curve.endNs(), firstSlice * Slice.NS);
    boolean neverRead = curve.endNs() == Long.MIN_VALUE && !readings.failure().isEmpty();
    return Slice.indexOf(
        neverRead || readNs < timeNs - SILENCE_NS ? timeNs : readNs - Math.max(0, fit.delayNs()));
  }

  private void addSteps(PowerSample.Readings readings) {
    failure = readings.failure().isEmpty() ? failure : readings.failure();
    latestMilliwatts = readings.meanMilliwatts();
    for (PowerSample.Step step : readings.steps()) {
      Long milliwatts = step.milliwatts();
      if (curve.add(step) && isFitted && milliwatts != null) {
        unfitted.add(step);
        if (step.endNs() <= firstSlice * Slice.NS) {
          fit.idle.addBeforeJob(milliwatts / 1e3);
        }
      }
    }
  }

  private void settle(long index, boolean knowable) {
    curve.readTo((index + 1) * Slice.NS + fit.delayNs());
    boolean known = knowable;
    double alive = 0;
    double anyAlive = 0;
    double allAlive = 0;
    double free = 1;
    double busySeconds = 0;
    for (Books each : books.values()) {
      double own = each.track.aliveIn(index);
      double busy = own > 0 ? workload.busySeconds(each, index) : 0;
      anyAlive = Math.max(anyAlive, own);
      if (!each.isUser && busy != 0) {
        claim(each, index);
      }
      if (each.isUser && own > 0) {
        known &= each.track.isKnownIn(index) && !Double.isNaN(busy);
        alive = Math.max(alive, own);
        allAlive += own;
        // Within a slice, processes are taken to be independent.
        free *= 1 - Math.min(1, busy / Slice.SECONDS);
        busySeconds += busy;
      }
    }
    double workSeconds = known ? Math.min(alive, 1 - free) * Slice.SECONDS : 0;
    int outside =
        known && isFitted && busySeconds == 0 && workload.isQuiet(books.values(), index)
            ? Columns.PAUSE
            : Columns.BETWEEN;
    Arrays.fill(sliceSeconds, 0, columns.count(), 0);
    sliceSeconds[outside] = Slice.SECONDS - workSeconds;
    boolean attributed = known && curve.covered && curve.timed;
    for (Books each : books.values()) {
      double part = each.isUser && alive > 0 ? each.track.aliveIn(index) / allAlive : 0;
      if (part > 0) {
        each.meteredSeconds += curve.covered && !attributed ? part * alive * Slice.SECONDS : 0;
        each.gapSeconds += curve.covered ? 0 : part * alive * Slice.SECONDS;
        each.unattributedJoules += attributed ? 0 : part * alive * curve.joules;
        if (meter.counted()) {
          post(each, index, workSeconds > 0 ? workSeconds / busySeconds : 0, attributed);
        }
        if (attributed) {
          each.postTime(
              outside,
              each.track.aliveIn(index) * Slice.SECONDS,
              part * alive * Slice.SECONDS,
              part * workSeconds);
        }
      }
    }
    if (isFitted) {
      fit.mixes.add(index, known ? sliceSeconds : null, columns.count());
    }
    if (alive == 0) {
      double seconds = anyAlive * Slice.SECONDS;
      unclaimed =
          unclaimed.plus(
              new Usage(
                  anyAlive * curve.joules,
                  curve.covered ? seconds : 0,
                  curve.covered ? 0 : seconds),
              1);
    } else if (attributed) {
      sliceSeconds[outside] -= (1 - alive) * Slice.SECONDS;
      for (int i = 0; i < columns.count(); i++) {
        windowSeconds[i] += sliceSeconds[i];
      }
      windowJoules += alive * curve.joules;
      windowLength += alive * Slice.SECONDS;
    }
  }

  private void claim(Books each, long index) {
    Usage before = unclaimed.plus(each.unclaimedAtStart, -1);
    each.claim(before, index);
    accountedJoules += before.joules;
    books.values().forEach(other -> other.unclaimedAtStart = unclaimed);
  }

  private void post(Books each, long index, double sharedPart, boolean attributed) {
    Slice slice = each.track.slice(index);
    for (int i = 0; slice != null && i < slice.size; i++) {
      Posting posting = workload.postingOf(slice.activities[i], each);
      double seconds = (double) slice.busyNs[i] / 1e9;
      if (posting.tenant != null) {
        sliceSeconds[posting.tenant.column] += sharedPart * seconds;
        sliceSeconds[Columns.OVERLAP] += (1 - sharedPart) * seconds;
      }
      if (posting != Posting.ELSEWHERE && attributed && seconds > 0) {
        each.post(posting, seconds, sharedPart * seconds);
      } else if (posting != Posting.ELSEWHERE) {
        posting.account.missedSeconds += seconds;
      }
    }
  }

  void closeWindow() {
    if (windowLength > 0) {
      List<Account> accounts = new ArrayList<>();
      books.values().forEach(each -> each.closeWindow(accounts));
      for (Account account : accounts) {
        account.closeWindow(windowJoules, windowLength, windowSeconds, columns.count());
      }
      accountedJoules += windowJoules;
      accountedSeconds += windowLength;
      Arrays.fill(windowSeconds, 0);
      windowJoules = 0;
      windowLength = 0;
      columns.reassign(this::pool);
    }
  }

  private void pool(int column) {
    fit.pool(column);
    books.values().forEach(each -> each.pool(column));
  }

  /** Call it just after a revision, with no window open. */
  void release(Track track) {
    Books gone = books.remove(track);
    accountedJoules = Math.max(0, accountedJoules - (gone == null ? 0 : gone.statedJoules));
  }

  /** Prices every account at the newest powers. */
  void revise(Map<Track, Statement> statements) {
    List<Books> users = books.values().stream().filter(each -> each.isUser).toList();
    if (!users.isEmpty()) {
      Powers powers = fit.solve(columns.count(), accountedJoules, Math.max(1e-9, accountedSeconds));
      new Pricing(meter, powers, fit.idle.watts(), accountedJoules, users)
          .state(latestMilliwatts, failure, statements);
    }
  }
}
