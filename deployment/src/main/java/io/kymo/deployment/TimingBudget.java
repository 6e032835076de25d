package io.kymo.deployment;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the fences of sampled timing may cost a process, as a share of its time. */
record TimingBudget(double share) {
  /** From a percentage, with or without its sign. */
  static TimingBudget parse(String text) {
    Matcher number = Pattern.compile("\\s*(\\d*\\.?\\d+)\\s*%?\\s*").matcher(text);
    double percent = number.matches() ? Double.parseDouble(number.group(1)) : 0;
    if (percent < 0.001 || percent > 100) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a percentage from 0.001 to 100, such as 0.5");
    }
    return new TimingBudget(percent / 100);
  }
}
