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

  /**
   * Makes up for accounts that came out negative, and for processes that have kept older figures.
   */
  private final double scale;

  /** The kernels, of all processes, that are apportioned by time. */
  private final Account together = new Account();

  private final Map<Books, Sums> sums = new LinkedHashMap<>();

  /** One process's accounts. */
  private final class Sums {
    final double poolClaimSeconds;
    final double poolCorrection;
    double kernelJoules;
    long microjoules;
    long apportionedMicrojoules;

    Sums(Books books) {
      poolClaimSeconds = Math.max(1e-30, books.poolClaimSeconds());
      poolCorrection = powers.correction(books.pooled);
    }

    double unscaled(Account account) {
      return Math.max(
          0,
          account.joulesByTime
              + powers.correction(account)
              + poolCorrection * account.poolClaimSeconds / poolClaimSeconds);
    }

    double joules(Account account) {
      return scale * unscaled(account);
    }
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

    Long limit = meter.limitMilliwatts();
    limitWatts = limit == null ? Double.MAX_VALUE : limit / 1e3;
    double sum = 0;
    for (Books books : users) {
      Sums own = new Sums(books);
      sums.put(books, own);
      sum += own.unscaled(books.outside) + own.unscaled(books.unlisted);
      for (Account kernel : books.kernels.values()) {
        sum += own.unscaled(kernel);
      }
    }
    scale = sum > 0 ? allJoules / sum : 1;
  }

  void state(@Nullable Long latestMilliwatts, String failure, Map<Track, Statement> statements) {
    sums.forEach(
        (books, sum) -> addRows(books, sum, Objects.requireNonNull(statements.get(books.track))));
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
          books.statedJoules = sum.kernelJoules + sum.joules(books.outside);
          long beyondLimit = Math.round(1e6 * sum.kernelJoules) - sum.microjoules;
          long rounding = Math.abs(beyondLimit) <= books.kernels.size() + 1 ? beyondLimit : 0;
          double ofGroup =
              (double) sum.apportionedMicrojoules / (double) Math.max(1, togetherMicrojoules);
          MeterShare share =
              new MeterShare(
                  meter,
                  Math.round(1e9 * books.meteredSeconds),
                  Math.round(1e9 * books.gapSeconds),
                  sum.microjoules,
                  Math.max(0, Math.round(1e6 * sum.joules(books.outside)) + rounding),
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
  private void addRows(Books books, Sums sum, Statement statement) {
    sum.kernelJoules = sum.joules(books.unlisted);
    sum.microjoules = Math.round(1e6 * sum.kernelJoules);
    double apportionedClaim = 0;
    for (Map.Entry<TimingRow.Key, Account> kernel : books.kernels.entrySet()) {
      Account account = kernel.getValue();
      double joules = sum.joules(account);
      EnergyRow row = row(kernel.getKey(), account, joules, limitWatts * account.sharedSeconds);
      statement.add(row, meter);
      sum.kernelJoules += joules;
      sum.microjoules += row.energy().microjoules();
      if (row.apportioned()) {
        together.addExcess(account, 1);
        together.sharedSeconds += account.sharedSeconds;
        apportionedClaim += account.poolClaimSeconds;
        sum.apportionedMicrojoules += row.energy().microjoules();
      }
    }
    together.addExcess(books.pooled, apportionedClaim / sum.poolClaimSeconds);
    books.regions.forEach(
        (path, account) ->
            statement.add(
                row(TimingRow.Key.ofRegion(path), account, sum.joules(account), Double.MAX_VALUE),
                meter));
  }

  private EnergyRow row(TimingRow.Key key, Account account, double fitted, double limitJoules) {
    double deviation = powers.deviation(account);
    double joules = Math.min(fitted, limitJoules);
    Estimate bounded = powers.estimate(account, joules, deviation, Powers.withError(limitJoules));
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
