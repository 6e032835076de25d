package io.kymo.processors.power;

import io.kymo.events.EnergyRow;
import io.kymo.events.Estimate;
import io.kymo.events.Meter;
import io.kymo.events.MeterShare;
import io.kymo.events.TimingRow;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns one meter's accounts into rows that add up to its energy. */
final class Pricing {
  private final Meter meter;
  private final Powers powers;
  private final double idleWatts;
  private final double limitWatts;
  private final double allJoules;
  private final List<Books> users;

  /**
   * Makes up for accounts that came out negative, and for processes that have kept older figures.
   */
  private final double scale;

  /** The kernels, of all processes, that are apportioned by time. */
  private final Account together = new Account();

  /** One process's kernels. */
  private static final class Sums {
    double joules;
    long microjoules;
    long apportionedMicrojoules;
  }

  /**
   * For the accounts of these users.
   *
   * @param idleWatts NaN if unknown
   * @param allJoules what they must add up to
   */
  Pricing(Meter meter, Powers powers, double idleWatts, double allJoules, List<Books> users) {
    this.meter = meter;
    this.powers = powers;
    this.idleWatts = idleWatts;
    this.allJoules = allJoules;
    this.users = users;
    Long limit = meter.limitMilliwatts();
    limitWatts = limit == null ? Double.MAX_VALUE : limit / 1e3;
    double sum = 0;
    for (Books books : users) {
      sum += powers.joules(books.outside) + powers.joules(books.unlisted);
      for (Account kernel : books.kernels.values()) {
        sum += powers.joules(kernel);
      }
    }
    scale = sum > 0 ? allJoules / sum : 1;
  }

  private double joules(Account account) {
    return scale * powers.joules(account);
  }

  void state(@Nullable Long latestMilliwatts, String failure, Map<Track, Statement> statements) {
    Map<Books, Sums> sums = new LinkedHashMap<>();
    for (Books books : users) {
      sums.put(books, addRows(books, Objects.requireNonNull(statements.get(books.track))));
    }
    long togetherMicrojoules =
        sums.values().stream().mapToLong(sum -> sum.apportionedMicrojoules).sum();
    Estimate group =
        powers.estimate(
            together,
            togetherMicrojoules / 1e6,
            powers.deviation(together),
            Powers.withError(allJoules));
    sums.forEach(
        (books, sum) -> {
          books.statedJoules = sum.joules + joules(books.outside);
          long beyondLimit = Math.round(1e6 * sum.joules) - sum.microjoules;
          long rounding = Math.abs(beyondLimit) <= books.kernels.size() + 1 ? beyondLimit : 0;
          double ofGroup =
              (double) sum.apportionedMicrojoules / (double) Math.max(1, togetherMicrojoules);
          MeterShare share =
              new MeterShare(
                  meter,
                  Math.round(1e9 * books.meteredSeconds),
                  Math.round(1e9 * books.gapSeconds),
                  sum.microjoules,
                  Math.max(0, Math.round(1e6 * joules(books.outside)) + rounding),
                  Math.round(1e6 * books.unattributedJoules) + beyondLimit - rounding,
                  ofGroup == 0
                      ? null
                      : new Estimate(
                          sum.apportionedMicrojoules,
                          Math.round(ofGroup * (double) group.lowMicrojoules()),
                          Math.round(ofGroup * (double) group.highMicrojoules())),
                  Double.isNaN(idleWatts) ? null : Math.round(1e3 * idleWatts),
                  latestMilliwatts,
                  failure);
          Objects.requireNonNull(statements.get(books.track)).meters.add(share);
        });
  }

  /** No kernel is given more than the device's limit; what it drew beyond that is unattributed. */
  private Sums addRows(Books books, Statement statement) {
    Sums sums = new Sums();
    sums.joules = joules(books.unlisted);
    sums.microjoules = Math.round(1e6 * sums.joules);
    books.kernels.forEach(
        (key, account) -> {
          EnergyRow row = row(key, account, limitWatts * account.sharedSeconds);
          statement.add(row, meter);
          sums.joules += joules(account);
          sums.microjoules += row.energy().microjoules();
          if (row.apportioned()) {
            together.add(account);
            sums.apportionedMicrojoules += row.energy().microjoules();
          }
        });
    books.regions.forEach(
        (path, account) ->
            statement.add(row(TimingRow.Key.ofRegion(path), account, Double.MAX_VALUE), meter));
    return sums;
  }

  private EnergyRow row(TimingRow.Key key, Account account, double limitJoules) {
    double deviation = powers.deviation(account);
    double fitted = joules(account);
    double joules = Math.min(fitted, limitJoules);
    Estimate bounded = powers.estimate(account, joules, deviation, limitJoules);
    return new EnergyRow(
        key,
        meter.measured(),
        Math.round(1e9 * account.seconds),
        Math.round(1e9 * account.missedSeconds),
        new Estimate(
            bounded.microjoules(),
            bounded.lowMicrojoules(),
            Math.max(Math.round(1e6 * fitted), bounded.highMicrojoules())),
        Double.isNaN(idleWatts)
            ? null
            : Math.round(1e6 * Math.max(0, joules - idleWatts * account.sharedSeconds)),
        powers.isApportioned(account, deviation));
  }
}
