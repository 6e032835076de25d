package io.kymo.processors.tuning;

import io.kymo.events.TuningProblem;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * How one problem's candidates are searched. The tuner does the rest: it sets warm-up aside, holds
 * the result against the default, watches it, and saves it. A point has a candidate's index for
 * each output.
 */
@FunctionalInterface
public interface Strategy {
  /** Fits a Gaussian process, and tries what is expected to repay its cost. */
  Strategy DEFAULT = ModelSearch::new;

  /**
   * Starts a search.
   *
   * @param first a good point to try first
   */
  Search start(List<TuningProblem.Output> outputs, List<Integer> first);

  /** One search in progress. It is called on one thread at a time, while the application waits. */
  interface Search {
    /** Takes a measurement: the logarithm of a cost, so 0.01 more is 1% worse. */
    void observe(List<Integer> point, double logCost);

    /**
     * The point to try next, or none if trying more is not worth it.
     *
     * @param horizon about how many more requests will profit from a better result
     * @param pending points that other ranks are trying now
     */
    Optional<List<Integer>> next(long horizon, Collection<List<Integer>> pending);

    /** The best point so far. */
    List<Integer> best();
  }
}
