package io.kymo.sinks.console;

import io.kymo.events.ProcessInfo;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Numbers for people: three significant digits and a unit. */
public final class Units {
  private Units() {}

  static String time(long ns) {
    return ns < 1000 ? ns + " ns" : scaled(ns / 1e3, 1000, "us", "ms", "s");
  }

  public static String bytes(long bytes) {
    return bytes < 1000 ? bytes + " B" : scaled(bytes / 1024.0, 1024, "KiB", "MiB", "GiB", "TiB");
  }

  static String energy(long microjoules) {
    return microjoules < 1000
        ? microjoules + (microjoules == 0 ? " J" : " uJ")
        : scaled(microjoules / 1e3, 1000, "mJ", "J", "kJ", "MJ", "GJ");
  }

  public static String power(double watts) {
    return watts == 0 ? "0 W" : scaled(watts, 1000, "W", "kW", "MW");
  }

  static String energyDelay(double jouleSeconds) {
    return scaled(
            jouleSeconds * 1e15, 1000, "fJ", "pJ", "nJ", "uJ", "mJ", "J", "kJ", "MJ", "GJ", "TJ")
        + "*s";
  }

  private static String scaled(double amount, int step, String... units) {
    double value = amount;
    int unit = 0;
    for (; value >= 999.5 && unit < units.length - 1; unit++) {
      value /= step;
    }
    return fixed(value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0) + " " + units[unit];
  }

  static String percent(long part, long whole) {
    return fixed(whole == 0 ? 0 : 100.0 * part / whole, 1) + "%";
  }

  static String fixed(double value, int decimals) {
    return BigDecimal.valueOf(value).setScale(decimals, RoundingMode.HALF_UP).toPlainString();
  }

  static String count(long count) {
    StringBuilder digits = new StringBuilder(Long.toString(count));
    for (int at = digits.length() - 3; at > 0; at -= 3) {
      digits.insert(at, ',');
    }
    return digits.toString();
  }

  static String count(long count, String singular, String plural) {
    return count(count) + " " + (count == 1 ? singular : plural);
  }

  /** "rank 3", with its host if there may be several; else its pid. */
  static String process(ProcessInfo process) {
    String who = process.rank() != null ? "rank " + process.rank() : "pid " + process.pid();
    return who + " on " + DisplayNames.printable(process.host());
  }
}
