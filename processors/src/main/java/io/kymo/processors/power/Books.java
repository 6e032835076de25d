package io.kymo.processors.power;

import io.kymo.events.RegionPath;
import io.kymo.events.TimingRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One process's accounts with one meter. */
final class Books {
  /**
   * An account takes up to 600 bytes. Further kernels have no row, and regions count as those
   * around them.
   */
  private static final int ACCOUNT_LIMIT = 20_000;

  final Track track;
  final Map<TimingRow.Key, Account> kernels = new LinkedHashMap<>();

  /** Each without the regions inside it. */
  final Map<RegionPath, Account> regions = new LinkedHashMap<>();

  final Account unlisted = new Account();
  final Account outside = new Account();

  /** Whether it has a part in the meter: a GPU's, from its first work there. */
  boolean isUser;

  /** The ledger's {@link Ledger.Usage} with no user, when the process started. */
  Ledger.Usage unclaimedAtStart;

  double meteredSeconds;
  double gapSeconds;
  double unattributedJoules;

  /** What its accounts came to in the latest revision. */
  double statedJoules;

  private final Account noRegion = new Account();
  private final List<Posting> posted = new ArrayList<>();
  private double aliveSeconds;
  private double outsideSeconds;

  Books(Track track, boolean isUser, Ledger.Usage unclaimedAtStart) {
    this.track = track;
    this.isUser = isUser;
    this.unclaimedAtStart = unclaimedAtStart;
  }

  Posting open(Activity activity, Columns columns) {
    return switch (activity.role) {
      case KERNEL ->
          new Posting(columns.tenant(activity.key), kernel(activity.key), region(activity.path));
      case COPY -> new Posting(columns.tenant(activity.key), outside, region(activity.path));
      case REGION -> new Posting(null, region(activity.path), region(activity.path.parent()));
      case UNKNOWN -> new Posting(null, noRegion, noRegion);
    };
  }

  private Account kernel(TimingRow.Key key) {
    return kernels.size() < ACCOUNT_LIMIT
        ? kernels.computeIfAbsent(key, unknown -> new Account())
        : kernels.getOrDefault(key, unlisted);
  }

  private Account region(RegionPath path) {
    if (path.depth() == 0) {
      return noRegion;
    }
    Account account = regions.get(path);
    if (account == null) {
      account = region(path.parent()); // so that parents come first
      if (regions.size() < ACCOUNT_LIMIT) {
        account = new Account();
        regions.put(path, account);
      }
    }
    return account;
  }

  void post(Posting posting, double seconds, double sharedSeconds) {
    if (posting.seconds == 0) {
      posted.add(posting);
    }
    posting.seconds += seconds;
    posting.sharedSeconds += sharedSeconds;
  }

  void postOutside(double alive, double shared) {
    aliveSeconds += alive;
    outsideSeconds += shared;
  }

  /** Moves the window's time into accounts. A region gets outside time as far as it ran no work. */
  void closeWindow(List<Account> window) {
    double freeSeconds = aliveSeconds;
    for (Posting posting : posted) {
      freeSeconds -= posting.tenant == null ? 0 : posting.seconds;
    }
    double outsidePart = freeSeconds > 1e-9 ? Math.min(1, outsideSeconds / freeSeconds) : 0;
    for (Posting posting : posted) {
      Columns.Tenant tenant = posting.tenant;
      posting.around.add(Columns.OUTSIDE, -outsidePart * posting.seconds, window);
      if (tenant == null) {
        posting.account.add(Columns.OUTSIDE, outsidePart * posting.seconds, window);
      } else {
        tenant.seconds += posting.seconds;
        addWork(posting.account, tenant.column, posting, window);
        addWork(posting.around, tenant.column, posting, window);
      }
      posting.account.seconds +=
          tenant != null || posting.account != posting.around ? posting.seconds : 0;
      posting.seconds = 0;
      posting.sharedSeconds = 0;
    }
    outside.add(Columns.OUTSIDE, outsideSeconds, window);
    posted.clear();
    aliveSeconds = 0;
    outsideSeconds = 0;
  }

  private static void addWork(Account account, int column, Posting posting, List<Account> window) {
    account.add(column, posting.sharedSeconds, window);
    if (posting.seconds > posting.sharedSeconds) {
      account.add(Columns.OVERLAP, posting.seconds - posting.sharedSeconds, window);
    }
  }

  void pool(int column) {
    Stream.of(kernels.values(), regions.values(), List.of(unlisted, outside))
        .flatMap(Collection::stream)
        .forEach(account -> Columns.pool(account.excessSeconds, column));
  }

  /** Each region with all that is inside it. */
  Map<RegionPath, Account> wholeRegions() {
    Map<RegionPath, Account> whole = new LinkedHashMap<>();
    List<Map.Entry<RegionPath, Account>> parentsFirst = new ArrayList<>(regions.entrySet());
    Collections.reverse(parentsFirst);
    for (Map.Entry<RegionPath, Account> own : parentsFirst) {
      Account account = whole.computeIfAbsent(own.getKey(), path -> new Account());
      account.add(own.getValue());
      account.seconds = own.getValue().seconds;
      if (own.getKey().depth() > 1) {
        whole.computeIfAbsent(own.getKey().parent(), path -> new Account()).add(account);
      }
    }
    return whole;
  }
}
