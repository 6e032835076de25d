package io.kymo.processors.tuning;

import io.kymo.events.TuningProblem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * Tries the point whose expected gain, over the requests still to come, most exceeds what trying it
 * is expected to cost. So a bad region is left after one look, and a long job searches further.
 * Over unordered candidates this is a bandit.
 */
final class ModelSearch implements Strategy.Search {
  /** A step takes time by the cube of this. */
  private static final int POINT_LIMIT = 80;

  private static final int TRIAL_LIMIT = 400;
  private static final double[] REACHES = {0.12, 0.25, 0.5, 1};
  private static final double[] NOISES = {0.02, 0.05, 0.12, 0.3};
  private static final double LEAST_DEVIATION = 0.35;

  /** Differences below this are not worth finding. */
  private static final double INDIFFERENCE = 0.01;

  /** How much worse than this a point is hardly matters, and would swamp the model. */
  private static final double HOPELESS = 2;

  /** No trial is free: the application waits for it. */
  private static final double TRIAL_COST = 0.1;

  private final Space space;
  private final List<Integer> first;
  private final Random random = new Random(1);
  private final List<int[]> points = new ArrayList<>();
  private final List<Readings> readings = new ArrayList<>();
  private double[] costs = new double[0];
  private @Nullable CostModel model;
  private CostModel.@Nullable Shape shape;
  private int trials;
  private int shapedAt;

  ModelSearch(List<TuningProblem.Output> outputs, List<Integer> first) {
    space = new Space(outputs);
    this.first = first;
  }

  @Override
  public void observe(List<Integer> choice, double logCost) {
    int[] point = new int[choice.size()];
    for (int i = 0; i < point.length; i++) {
      point[i] = choice.get(i);
    }
    int index = indexOf(point);
    if (index < 0) {
      index = points.size();
      points.add(point);
      readings.add(new Readings());
    }
    readings.get(index).add(logCost);
    model = null;
  }

  private int indexOf(int[] point) {
    int index = points.size() - 1;
    while (index >= 0 && !Arrays.equals(points.get(index), point)) {
      index--;
    }
    return index;
  }

  @Override
  public List<Integer> best() {
    return points.isEmpty() ? first : listOf(bestPoint());
  }

  private int[] bestPoint() {
    CostModel fitted = model();
    int[] best = points.get(0);
    double least = Double.POSITIVE_INFINITY;
    for (int[] point : points) {
      double mean = fitted.at(point).mean();
      best = mean < least ? point : best;
      least = Math.min(least, mean);
    }
    return best;
  }

  @Override
  public Optional<List<Integer>> next(long horizon, Collection<List<Integer>> pending) {
    if (points.isEmpty()) {
      return Optional.of(first);
    } else if (trials >= TRIAL_LIMIT) {
      return Optional.empty();
    }
    CostModel fitted = model();
    int[] best = bestPoint();
    CostModel.Belief ofBest = fitted.at(best);
    List<int[]> candidates = new ArrayList<>(points);
    if (points.size() < POINT_LIMIT) {
      candidates.addAll(space.pointsAround(best, random));
    }
    double runnerUp = Double.POSITIVE_INFINITY;
    for (int[] point : points) {
      runnerUp =
          Arrays.equals(point, best) ? runnerUp : Math.min(runnerUp, fitted.at(point).mean());
    }
    int[] chosen = null;
    double most = 0;
    for (int[] point : candidates) {
      CostModel.Belief belief = fitted.at(point);
      double rival = Arrays.equals(point, best) ? runnerUp : ofBest.mean();
      double cost = Math.expm1(belief.mean() + belief.variance() / 2 - ofBest.mean());
      double worth =
          (double) horizon
              * (Math.max(0, ofBest.mean() - belief.mean() - INDIFFERENCE)
                  + expectedGain(belief, rival, fitted.shape.noise()))
              / (Math.max(0, cost) + TRIAL_COST);
      if (worth > Math.max(1, most) && (pending.isEmpty() || !pending.contains(listOf(point)))) {
        most = worth;
        chosen = point;
      }
    }
    trials += chosen == null ? 0 : 1;
    return Optional.ofNullable(chosen).map(ModelSearch::listOf);
  }

  /** By how much one more reading of a point should improve the pick between it and its rival. */
  private static double expectedGain(CostModel.Belief belief, double rival, double noise) {
    double shift = belief.variance() / Math.sqrt(belief.variance() + noise * noise);
    double z = (Math.abs(belief.mean() - rival) + INDIFFERENCE) / shift;
    // The normal tail's ratio to the density, by Börjesson and Sundberg.
    double tailRatio = 1 / (0.661 * z + 0.339 * Math.sqrt(z * z + 5.51));
    return z > 8
        ? 0
        : shift * Math.exp(-z * z / 2) / Math.sqrt(2 * Math.PI) * Math.max(0, 1 - z * tailRatio);
  }

  private CostModel model() {
    if (model != null) {
      return model;
    }
    double least = Double.POSITIVE_INFINITY;
    for (Readings each : readings) {
      least = Math.min(least, each.median());
    }
    costs = new double[readings.size()];
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < costs.length; i++) {
      double excess = readings.get(i).median() - least;
      costs[i] =
          least + (excess < HOPELESS ? excess : HOPELESS + Math.log1p(excess - HOPELESS) / 3);
      sum += costs[i];
      squares += costs[i] * costs[i];
    }
    double mean = sum / readings.size();
    double deviation =
        Math.max(LEAST_DEVIATION, Math.sqrt(Math.max(0, squares / readings.size() - mean * mean)));
    // Most points are worse than those that a search picks.
    double priorMean = mean + deviation;
    CostModel likeliest =
        shape == null ? null : new CostModel(space, shape, points, readings, costs, priorMean);
    if (likeliest == null || points.size() < 12 || trials > shapedAt * 9 / 8) {
      shapedAt = trials;
      likeliest = likeliest(deviation, priorMean);
    }
    shape = likeliest.shape;
    model = likeliest;
    return likeliest;
  }

  private CostModel likeliest(double deviation, double priorMean) {
    double measuredNoise = measuredNoise();
    CostModel likeliest = null;
    double most = Double.NEGATIVE_INFINITY;
    for (double reach : REACHES) {
      for (double noise : NOISES) {
        CostModel.Shape guess =
            new CostModel.Shape(
                reach * Math.sqrt(space.dimensions() / 2.0), deviation * (1 + reach), noise);
        CostModel candidate = new CostModel(space, guess, points, readings, costs, priorMean);
        double score =
            candidate.evidence
                - Math.pow(Math.log(reach / 0.4), 2)
                - (Double.isNaN(measuredNoise)
                    ? 0.3 * Math.pow(Math.log(noise / 0.05), 2)
                    : 2 * Math.pow(Math.log(noise / measuredNoise), 2));
        if (likeliest == null || score > most) {
          likeliest = candidate;
          most = score;
        }
      }
    }
    return Objects.requireNonNull(likeliest);
  }

  /** NaN until a point has been read three times. */
  private double measuredNoise() {
    double sum = 0;
    double count = 0;
    for (Readings each : readings) {
      if (each.count() >= 3) {
        sum += each.count() * each.noise();
        count += each.count();
      }
    }
    return Math.max(NOISES[0], sum / count);
  }

  private static List<Integer> listOf(int[] point) {
    List<Integer> list = new ArrayList<>(point.length);
    for (int index : point) {
      list.add(index);
    }
    return list;
  }
}
