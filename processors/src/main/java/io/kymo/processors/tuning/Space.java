package io.kymo.processors.tuning;

import io.kymo.events.TuningProblem;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The points of a problem, and how far apart they are. */
final class Space {
  private static final int LISTED_LIMIT = 400;
  private static final int RANDOM_POINTS = 150;

  /**
   * Evenly spaced sizes that span this factor differ by their ratio more than by their difference.
   */
  private static final double WIDE_RATIO = 64;

  /** For each output and candidate: from 0 to 1 if it is ordered, else NaN. */
  private final double[][] positions;

  private final double size;

  Space(List<TuningProblem.Output> outputs) {
    positions = new double[outputs.size()][];
    double points = 1;
    for (int i = 0; i < positions.length; i++) {
      positions[i] = positionsOf(outputs.get(i));
      points *= positions[i].length;
    }
    size = points;
  }

  private static double[] positionsOf(TuningProblem.Output output) {
    double[] positions = new double[Math.max(1, output.candidates().size())];
    double[] sizes = sizesOf(output.candidates());
    double ratio = sizes.length == 0 ? 0 : sizes[sizes.length - 1] / sizes[0];
    for (int i = 0; i < positions.length; i++) {
      positions[i] =
          !output.ordered()
              ? Double.NaN
              : ratio >= WIDE_RATIO
                  ? Math.log(sizes[i] / sizes[0]) / Math.log(ratio)
                  : i / Math.max(1.0, positions.length - 1.0);
    }
    return positions;
  }

  /** Empty unless all are positive whole numbers. */
  private static double[] sizesOf(List<String> values) {
    double[] sizes = new double[values.size()];
    for (int i = 0; i < sizes.length; i++) {
      try {
        sizes[i] = (double) Long.parseLong(values.get(i));
      } catch (NumberFormatException e) {
        return new double[0];
      }
      if (sizes[i] <= 0) {
        return new double[0];
      }
    }
    return sizes;
  }

  int dimensions() {
    return positions.length;
  }

  /** The squared distance over the ordered outputs. */
  double squaredDistance(int[] a, int[] b) {
    double sum = 0;
    for (int i = 0; i < a.length; i++) {
      double gap = positions[i][a[i]] - positions[i][b[i]];
      sum += Double.isNaN(gap) ? 0 : gap * gap;
    }
    return sum;
  }

  /** In how many unordered outputs two points differ. */
  int mismatches(int[] a, int[] b) {
    int count = 0;
    for (int i = 0; i < a.length; i++) {
      count += a[i] != b[i] && Double.isNaN(positions[i][0]) ? 1 : 0;
    }
    return count;
  }

  /** The middle of each ordered output, and the given candidate of the others. */
  List<Integer> centre(List<Integer> unordered) {
    List<Integer> centre = new ArrayList<>();
    for (int i = 0; i < positions.length; i++) {
      int index = unordered.get(i) < positions[i].length ? unordered.get(i) : 0;
      if (!Double.isNaN(positions[i][0])) {
        for (index = 0; index + 1 < positions[i].length && positions[i][index] < 0.46; ) {
          index++;
        }
      }
      centre.add(index);
    }
    return centre;
  }

  boolean contains(List<Integer> point) {
    for (int i = 0; i < positions.length; i++) {
      if (point.get(i) >= positions[i].length) {
        return false;
      }
    }
    return true;
  }

  /**
   * All points if they are few; else those along each axis from one, some near it, and some
   * anywhere.
   */
  List<int[]> pointsAround(int[] near, Random random) {
    List<int[]> points = new ArrayList<>();
    if (size <= LISTED_LIMIT) {
      for (int number = 0; number < size; number++) {
        int[] point = new int[near.length];
        for (int i = 0, rest = number; i < point.length; rest /= positions[i++].length) {
          point[i] = rest % positions[i].length;
        }
        points.add(point);
      }
      return points;
    }
    for (int i = 0; i < near.length; i++) {
      for (int step = 1;
          step < positions[i].length;
          step += Double.isNaN(positions[i][0]) ? 1 + step / 32 : 1 + step / 2) {
        for (int index : new int[] {near[i] - step, near[i] + step}) {
          if (index >= 0 && index < positions[i].length) {
            points.add(near.clone());
            points.get(points.size() - 1)[i] = index;
          }
        }
      }
    }
    for (int count = 0; count < RANDOM_POINTS; count++) {
      points.add(randomPoint(near, count % 3 == 0 ? 1 : count % 3 == 1 ? 0.2 : 0.07, random));
    }
    return points;
  }

  private int[] randomPoint(int[] near, double reach, Random random) {
    int[] point = near.clone();
    for (int i = 0; i < point.length; i++) {
      int count = positions[i].length;
      if (reach == 1 || (Double.isNaN(positions[i][0]) && random.nextDouble() < reach)) {
        point[i] = random.nextInt(count);
      } else if (!Double.isNaN(positions[i][0])) {
        point[i] =
            (int)
                Math.max(
                    0,
                    Math.min(
                        count - 1, Math.round(near[i] + random.nextGaussian() * reach * count)));
      }
    }
    return point;
  }
}
