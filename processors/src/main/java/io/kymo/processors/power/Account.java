package io.kymo.processors.power;

import java.util.Arrays;
import java.util.List;

/**
 * The energy of one row on one meter, in a form that any later fit can price.
 *
 * <p>In each window the row gets its share of the energy by time, corrected by how its own mix of
 * columns differs from the window's. The corrections of all rows cancel, so any powers give the
 * meter's total. Work that fills whole windows needs no correction, and so no fit.
 */
final class Account {
  private static final double[] NONE = new double[0];

  double joulesByTime;

  /** By column: its seconds, less its share of all the seconds in its windows. */
  double[] excessSeconds = NONE;

  /** Its part of the meter's time, where work overlaps. */
  double sharedSeconds;

  /** How long it ran. */
  double seconds;

  /** The time whose power is known only as a mean over other kernels too. */
  double pooledSeconds;

  private double windowSeconds;
  private double windowPooledSeconds;
  private boolean inWindow;

  /** Adds time in the open window, and joins that window's accounts if it is new there. */
  void add(int column, double shared, List<Account> window) {
    if (!inWindow) {
      inWindow = true;
      window.add(this);
    }
    widen(column + 1);
    excessSeconds[column] += shared;
    windowSeconds += column == Columns.OVERLAP ? 0 : shared;
    windowPooledSeconds += column == Columns.POOL ? shared : 0;
  }

  void closeWindow(double joules, double seconds, double[] secondsByColumn, int columns) {
    double part = windowSeconds / seconds;
    widen(columns);
    for (int i = 0; i < columns; i++) {
      excessSeconds[i] -= part * secondsByColumn[i];
    }
    joulesByTime += part * joules;
    sharedSeconds += windowSeconds;
    pooledSeconds += windowPooledSeconds * Math.max(0, 1 - part);
    windowSeconds = 0;
    windowPooledSeconds = 0;
    inWindow = false;
  }

  /** Adds all but its {@link #seconds}. */
  void add(Account other) {
    widen(other.excessSeconds.length);
    for (int i = 0; i < other.excessSeconds.length; i++) {
      excessSeconds[i] += other.excessSeconds[i];
    }
    joulesByTime += other.joulesByTime;
    sharedSeconds += other.sharedSeconds;
    pooledSeconds += other.pooledSeconds;
  }

  private void widen(int columns) {
    if (excessSeconds.length < columns) {
      excessSeconds = Arrays.copyOf(excessSeconds, columns);
    }
  }
}
