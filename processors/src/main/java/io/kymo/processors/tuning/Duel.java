package io.kymo.processors.tuning;

import java.util.List;
import java.util.Optional;

/** Holds a search's result against the default, on fresh readings of both. */
final class Duel {
  private static final int READING_LIMIT = 12;

  /** Less than this is not worth a change. */
  private static final double LEAST_GAIN = 0.02;

  /** Assumed until it has been measured. */
  private static final double USUAL_NOISE = 0.15;

  final List<Integer> challenger;
  final Readings ofChallenger = new Readings();
  private final List<Integer> defaults;
  private final Readings ofDefault = new Readings();

  Duel(List<Integer> challenger, List<Integer> defaults) {
    this.challenger = challenger;
    this.defaults = defaults;
  }

  void observe(List<Integer> choice, double logCost) {
    if (choice.equals(challenger)) {
      ofChallenger.add(logCost);
    } else if (choice.equals(defaults)) {
      ofDefault.add(logCost);
    }
  }

  /** None once it is decided. A default that is far worse is tried only once. */
  Optional<List<Integer>> next() {
    if (ofChallenger.count() < Math.max(3, ofDefault.count())) {
      return Optional.of(challenger);
    }
    boolean isClear =
        ofDefault.count() == 1
            ? advantage() > Math.max(Math.log(2), 2 * margin())
            : ofDefault.count() >= 3 && Math.abs(advantage() - LEAST_GAIN) > 1.3 * margin();
    return isClear || ofDefault.count() >= READING_LIMIT ? Optional.empty() : Optional.of(defaults);
  }

  boolean isWon() {
    return advantage() > Math.max(LEAST_GAIN, margin());
  }

  /** The logarithm of the default's cost over the challenger's. */
  double advantage() {
    return ofDefault.median() - ofChallenger.median();
  }

  /** Half of its 95% interval. */
  double margin() {
    double noise = Double.isNaN(ofChallenger.noise()) ? USUAL_NOISE : ofChallenger.noise();
    double ofBoth =
        Math.max(
            0.01,
            Double.isNaN(ofDefault.noise())
                ? noise
                : Math.hypot(noise, ofDefault.noise()) / Math.sqrt(2));
    double studentT = 2 + 6.0 / (ofChallenger.count() + ofDefault.count() - 1);
    return 1.15
        * studentT
        * ofBoth
        * Math.sqrt(1.0 / ofChallenger.count() + 1.0 / ofDefault.count());
  }
}
