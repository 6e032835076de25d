package io.kymo.processors.power;

import io.kymo.events.RegionPath;
import io.kymo.events.TimingRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One process's accounts with one meter. */
final class Books {
  /** An account takes about 1 KB at most. Further kernels and regions have no row. */
  private static final int ACCOUNT_LIMIT = 20_000;

  final Track track;
  final Map<TimingRow.Key, Account> kernels = new LinkedHashMap<>();

  /** Each with all that is inside it. */
  final Map<RegionPath, Account> regions = new LinkedHashMap<>();

  final Account unlisted = new Account();
  final Account outside = new Account();

  /** Holds the correction for all its pooled kernels. */
  final Account pooled = new Account();

  /** Whether it has a part in the meter: a GPU's, from its first work there. */
  boolean isUser;

  /** The ledger's {@link Ledger.Usage} with no user, when the process started. */
  Ledger.Usage unclaimedAtStart;

  double meteredSeconds;
  double gapSeconds;
  double unattributedJoules;

  /** What its accounts came to in the latest revision. */
  double statedJoules;

  private final Columns columns;
  private final Account whole;
  private final List<Posting> posted = new ArrayList<>();
  private final double[] outsideSeconds = new double[Columns.OVERLAP];
  private double aliveSeconds;
  private double windowSeconds;

  Books(Track track, Columns columns, boolean isUser, Ledger.Usage unclaimedAtStart) {
    this.track = track;
    this.columns = columns;
    this.isUser = isUser;
    this.unclaimedAtStart = unclaimedAtStart;
    whole = new Account(null, columns.limit);
  }

  Posting open(Activity activity) {
    Account region = region(activity.path);
    return switch (activity.role) {
      case KERNEL -> new Posting(columns.tenant(activity.key), kernel(activity.key), region);
      case COPY -> new Posting(columns.tenant(activity.key), outside, region);
      case REGION ->
          regions.containsKey(activity.path)
              ? new Posting(null, region, region)
              : Posting.ELSEWHERE;
      case UNKNOWN -> new Posting(null, new Account(), whole);
    };
  }

  private Account kernel(TimingRow.Key key) {
    return kernels.size() < ACCOUNT_LIMIT
        ? kernels.computeIfAbsent(key, unknown -> new Account())
        : kernels.getOrDefault(key, unlisted);
  }

  /** That of the path, or past the limit that of a region around it. */
  private Account region(RegionPath path) {
    Account account = path.depth() == 0 ? whole : regions.get(path);
    if (account == null) {
      account = region(path.parent());
      if (regions.size() < ACCOUNT_LIMIT) {
        account = new Account(account, columns.limit);
        regions.put(path, account);
      }
    }
    return account;
  }

  /** Takes what a GPU drew before the process's first work on it, at that slice. */
  void claim(Ledger.Usage usage, long slice) {
    isUser = true;
    meteredSeconds += usage.seconds();
    gapSeconds += usage.gapSeconds();
    outside.joulesByTime += usage.joules();
    double lifeNs = (double) Math.max(1, slice * Slice.NS - track.startNs);
    track
        .regionNsBefore(slice)
        .forEach(
            (path, ns) -> {
              Account region = region(path);
              double part = regions.containsKey(path) ? Math.min(1, (double) ns / lifeNs) : 0;
              region.joulesByTime += part * usage.joules();
              region.seconds += part * usage.seconds();
              region.sharedSeconds += part * usage.seconds();
              region.missedSeconds += part * usage.gapSeconds();
            });
  }

  void post(Posting posting, double seconds, double sharedSeconds) {
    if (posting.seconds == 0) {
      posted.add(posting);
    }
    posting.seconds += seconds;
    posting.sharedSeconds += sharedSeconds;
  }

  /** Adds a slice: how long the process lived, its part of that time, and of the time in work. */
  void postTime(int outsideColumn, double alive, double shared, double sharedInWork) {
    aliveSeconds += alive;
    windowSeconds += shared;
    outsideSeconds[outsideColumn] += shared - sharedInWork;
  }

  /** Moves the window's time into accounts. A region gets outside time as far as it ran no work. */
  void closeWindow(List<Account> window) {
    int first = window.size();
    double freeSeconds = aliveSeconds;
    for (Posting posting : posted) {
      freeSeconds -= posting.tenant == null ? 0 : posting.seconds;
    }
    for (Posting posting : posted) {
      Columns.Tenant tenant = posting.tenant;
      if (tenant == null) {
        posting.account.join(window);
        posting.account.freeSeconds += posting.seconds;
      } else {
        tenant.seconds += posting.seconds;
        boolean isPooled = tenant.column == Columns.POOL && posting.account != outside;
        addWork(isPooled ? pooled : posting.account, tenant.column, posting, window);
        if (isPooled) {
          posting.account.addPooled(posting.sharedSeconds, window);
        }
        for (Account region = posting.around; region != null; region = region.parent) {
          addWork(region, tenant.column, posting, window);
          region.freeSeconds -= posting.seconds;
        }
      }
      posting.account.seconds += posting.seconds;
      posting.seconds = 0;
      posting.sharedSeconds = 0;
    }
    addOutside(outside, 1, window);
    addOutside(whole, 1, window);
    for (Account account : window.subList(first, window.size())) {
      if (account.parent != null) {
        // With several threads, a region may be free for longer than its process is.
        addOutside(
            account,
            Math.max(0, Math.min(1, account.freeSeconds / Math.max(1e-9, freeSeconds))),
            window);
        account.compareWith(whole);
        account.freeSeconds = 0;
      }
    }
    posted.clear();
    meteredSeconds += windowSeconds;
    windowSeconds = 0;
    aliveSeconds = 0;
    Arrays.fill(outsideSeconds, 0);
  }

  private void addOutside(Account account, double part, List<Account> window) {
    for (int column = 0; column < outsideSeconds.length; column++) {
      if (part != 0 && outsideSeconds[column] > 0) {
        account.add(column, part * outsideSeconds[column], window);
      }
    }
  }

  private static void addWork(Account account, int column, Posting posting, List<Account> window) {
    account.add(column, posting.sharedSeconds, window);
    if (posting.seconds > posting.sharedSeconds) {
      account.add(Columns.OVERLAP, posting.seconds - posting.sharedSeconds, window);
    }
  }

  double poolClaimSeconds() {
    double seconds = unlisted.poolClaimSeconds;
    for (Account kernel : kernels.values()) {
      seconds += kernel.poolClaimSeconds;
    }
    return seconds;
  }

  void pool(int column) {
    Stream.of(kernels.values(), regions.values(), List.of(unlisted, outside, pooled))
        .flatMap(Collection::stream)
        .forEach(account -> Columns.pool(account.excessSeconds, column));
  }
}
