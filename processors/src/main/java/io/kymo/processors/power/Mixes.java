package io.kymo.processors.power;

import java.util.Arrays;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The recent past of one meter: how each slice was divided among the columns, as the sensor felt
 * it.
 */
final class Mixes {
  /** The delays tried between work and its reading. A GPU's smoothing may be less than assumed. */
  static final long[] LAGS_NS =
      LongStream.of(0, -10, -5, 5, 10, 15, 20, 30, 40, 50, 60, 75, 95, 115)
          .map(ms -> ms * 1_000_000)
          .toArray();

  static final long LEAD_NS = 10_000_000;
  static final long LAG_SPAN_NS = 150_000_000;

  /** Holds the longest step, with its lag. */
  private static final int SLICES = 800;

  /** Running sums, by slice and then column. */
  private final double[][] sums = new double[SLICES][0];

  private final double[] smoothed = new double[Columns.LIMIT];
  private final double gain;
  private long first;
  private long next;
  private long lastUnknown = Long.MIN_VALUE;
  private final NavigableSet<Long> unknown = new TreeSet<>();

  /** For a sensor that follows a change with this time constant. */
  Mixes(long smoothingNs) {
    gain = (double) Slice.NS / (double) (Slice.NS + smoothingNs);
  }

  /** Adds the next slice's seconds by column; null if they are unknown. */
  void add(long slice, double @Nullable [] seconds, int columns) {
    boolean fresh = slice != next || first == next;
    first = fresh ? slice : Math.max(first, slice - SLICES + 1);
    next = slice + 1;
    double[] before = fresh ? new double[0] : at(slice - 1);
    double[] sum = at(slice).length == columns ? at(slice) : new double[columns];
    double step = fresh || lastUnknown == slice - 1 ? 1 : gain;
    for (int column = 0; column < columns; column++) {
      smoothed[column] += seconds == null ? 0 : step * (seconds[column] - smoothed[column]);
      sum[column] = valueOf(before, column) + smoothed[column];
    }
    sums[Math.floorMod(slice, SLICES)] = sum;
    if (seconds == null) {
      lastUnknown = slice;
      unknown.add(slice);
    }
    if (!unknown.isEmpty() && unknown.first() < first) {
      unknown.headSet(first).clear();
    }
  }

  long endNs() {
    return next * Slice.NS;
  }

  boolean covers(long fromNs, long toNs) {
    Long hole = unknown.ceiling(Slice.indexOf(fromNs));
    return Slice.indexOf(fromNs) > first
        && toNs <= endNs()
        && (hole == null || hole * Slice.NS >= toNs);
  }

  /** Writes each column's part of a stretch that is covered. */
  void mean(long fromNs, long toNs, double[] parts, int columns) {
    Arrays.fill(parts, 0);
    double perSecond = 1e9 / (double) (toNs - fromNs);
    addSum(toNs, perSecond, parts, columns);
    addSum(fromNs, -perSecond, parts, columns);
  }

  private void addSum(long timeNs, double factor, double[] parts, int columns) {
    long slice = Slice.indexOf(timeNs);
    double into = (double) (timeNs - slice * Slice.NS) / Slice.NS;
    double[] before = at(slice - 1);
    double[] after = at(slice);
    for (int column = 0; column < columns; column++) {
      parts[column] +=
          factor * ((1 - into) * valueOf(before, column) + into * valueOf(after, column));
    }
  }

  void pool(int column) {
    Columns.pool(smoothed, column);
    for (double[] sum : sums) {
      Columns.pool(sum, column);
    }
  }

  private double[] at(long slice) {
    return sums[Math.floorMod(slice, SLICES)];
  }

  private static double valueOf(double[] sum, int column) {
    return column < sum.length ? sum[column] : 0;
  }
}
