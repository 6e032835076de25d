package io.kymo.processors.power;

import io.kymo.events.EnergyRow;
import io.kymo.events.Estimate;
import io.kymo.events.Meter;
import io.kymo.events.MeterShare;
import io.kymo.events.TimingRow;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns one meter's accounts into rows that add up to its energy. */
final class Pricing {
  private final Meter meter;
  private final Powers powers;
  private final double idleWatts;
  private final double limitWatts;

  /**
   * Makes up for accounts that came out negative, and for processes that have kept older figures.
   */
  private final double scale;

  /**
   * For the accounts of these users.
   *
   * @param idleWatts NaN if unknown
   * @param joules what they must add up to
   */
  Pricing(Meter meter, Powers powers, double idleWatts, List<Books> users, double joules) {
    this.meter = meter;
    this.powers = powers;
    this.idleWatts = idleWatts;
    Long limit = meter.limitMilliwatts();
    limitWatts = limit == null ? Double.MAX_VALUE : limit / 1e3;
    double sum = 0;
    for (Books books : users) {
      sum += powers.joules(books.outside) + powers.joules(books.unlisted);
      for (Account kernel : books.kernels.values()) {
        sum += powers.joules(kernel);
      }
    }
    scale = sum > 0 ? joules / sum : 1;
  }

  private double joules(Account account) {
    return scale * powers.joules(account);
  }

  /** No kernel is given more than the device's limit; what it drew beyond that is unattributed. */
  void state(Books books, @Nullable Long latestMilliwatts, String failure, Statement statement) {
    double kernelJoules = joules(books.unlisted);
    long kernelMicrojoules = Math.round(1e6 * kernelJoules);
    Account together = new Account();
    double togetherJoules = 0;
    for (Map.Entry<TimingRow.Key, Account> kernel : books.kernels.entrySet()) {
      Account account = kernel.getValue();
      if (account.seconds > 0) {
        EnergyRow row = row(kernel.getKey(), account, limitWatts * account.sharedSeconds);
        statement.add(row, meter);
        kernelJoules += joules(account);
        kernelMicrojoules += row.energy().microjoules();
        if (row.apportioned()) {
          together.add(account);
          togetherJoules += row.energy().microjoules() / 1e6;
        }
      }
    }
    books
        .wholeRegions()
        .forEach(
            (path, account) -> {
              if (account.seconds > 0) {
                statement.add(row(TimingRow.Key.ofRegion(path), account, Double.MAX_VALUE), meter);
              }
            });
    books.statedJoules = kernelJoules + joules(books.outside);
    together.pooledSeconds = Math.min(together.pooledSeconds, Math.abs(pooledExcess(together)));
    long beyondLimit = Math.round(1e6 * kernelJoules) - kernelMicrojoules;
    long rounding = Math.abs(beyondLimit) <= books.kernels.size() ? beyondLimit : 0;
    statement.meters.add(
        new MeterShare(
            meter,
            Math.round(1e9 * books.meteredSeconds),
            Math.round(1e9 * books.gapSeconds),
            kernelMicrojoules,
            Math.max(0, Math.round(1e6 * joules(books.outside)) + rounding),
            Math.round(1e6 * books.unattributedJoules) + beyondLimit - rounding,
            together.sharedSeconds > 0
                ? powers.estimate(
                    together, togetherJoules, powers.deviation(together), Double.MAX_VALUE)
                : null,
            Double.isNaN(idleWatts) ? null : Math.round(1e3 * idleWatts),
            latestMilliwatts,
            failure));
  }

  /** The errors of pooled kernels cancel as far as a group holds all of them. */
  private static double pooledExcess(Account group) {
    return group.excessSeconds.length > Columns.POOL ? group.excessSeconds[Columns.POOL] : 0;
  }

  private EnergyRow row(TimingRow.Key key, Account account, double limitJoules) {
    double deviation = powers.deviation(account);

    double joules = Math.min(joules(account), limitJoules);
    Estimate bounded = powers.estimate(account, joules, deviation, limitJoules);
    long high = Math.max(Math.round(1e6 * joules(account)), bounded.highMicrojoules());
    return new EnergyRow(
        key,
        meter.measured(),
        Math.round(1e9 * account.seconds),
        new Estimate(bounded.microjoules(), bounded.lowMicrojoules(), high),
        Double.isNaN(idleWatts)
            ? null
            : Math.round(1e6 * Math.max(0, joules - idleWatts * account.sharedSeconds)),
        powers.isApportioned(account, deviation));
  }
}
