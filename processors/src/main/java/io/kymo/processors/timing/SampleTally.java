package io.kymo.processors.timing;

import io.kymo.events.Amounts;
import io.kymo.events.Durations;
import io.kymo.events.KernelSample;
import io.kymo.events.Sampling;
import io.kymo.events.Timing;
import io.kymo.events.TimingRow;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One process's samples in a window. A kernel's launches make a sampled row once it has had one.
 */
final class SampleTally {
  /** By the key of their launches' row. */
  private final Map<TimingRow.Key, Sums> window = new HashMap<>();

  private final Set<TimingRow.Key> everSampled = new HashSet<>();

  private static final class Sums {
    final Durations.Recorder timed = new Durations.Recorder();
    final Durations.Recorder others = new Durations.Recorder();
    long squaredWeights;
    long correctionNs;

    TimingRow toRow(TimingRow launches) {

      return new TimingRow(
          launches.key().timedAs(Timing.SAMPLED),
          timed.snapshot(),
          launches.selfNs(),
          launches.incomplete(),
          0,
          new Sampling(
              launches.durations().count(), others.snapshot(), squaredWeights, correctionNs));
    }
  }

  void add(KernelSample sample) {
    TimingRow.Key key = TimingRow.Key.of(sample.site()).timedAs(Timing.LAUNCH);
    everSampled.add(key);
    Sums sums = window.computeIfAbsent(key, any -> new Sums());
    sums.timed.record(sample.durationNs());
    sums.correctionNs += sample.weight() * sample.correctionNs();
    long others = sample.weight() - 1;
    if (others > 0) {
      sums.others.record(sample.durationNs(), others);
      sums.squaredWeights = Amounts.plus(sums.squaredWeights, others * others);
    }
  }

  /** The row, or the sampled one that takes its place and its samples. */
  TimingRow apply(TimingRow row) {
    if (everSampled.isEmpty() || !everSampled.contains(row.key())) {
      return row;
    }
    return Objects.requireNonNullElseGet(window.remove(row.key()), Sums::new).toRow(row);
  }

  /** Ends the window, with the samples whose launch ends in the next. */
  void takeRest(Consumer<TimingRow> rows) {
    window.forEach(
        (key, sums) -> rows.accept(sums.toRow(new TimingRow(key, Durations.NONE, 0, 0))));
    window.clear();
  }
}
