package io.kymo.deployment;

import java.util.List;
import java.util.function.Predicate;

/** The jobs that --job selects. A scheduler's job, such as 4711, takes in its steps: 4711.0. */
record JobNames(List<String> names) implements Predicate<String> {
  @Override
  public boolean test(String job) {
    for (String name : names) {
      if (job.startsWith(name)
          && (job.length() == name.length() || job.charAt(name.length()) == '.')) {
        return true;
      }
    }
    return names.isEmpty();
  }

  @Override
  public String toString() {
    return String.join(", ", names);
  }
}
