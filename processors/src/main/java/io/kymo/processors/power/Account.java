package io.kymo.processors.power;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The energy of one row on one meter, in a form that any later fit can price.
 *
 * <p>In each window the row gets its share of the energy by time, corrected by how its own mix of
 * columns differs from the window's. The corrections of all rows cancel, so any powers give the
 * meter's total. Work that fills whole windows needs no correction, and so no fit.
 */
final class Account {
  private static final double[] NONE = new double[0];

  /** How far one kernel's power may differ between regions, relative to that between kernels. */
  private static final double KERNEL_VARIATION = 0.5;

  /** For a region, the one around it, up to the account of its whole process. */
  final @Nullable Account parent;

  double joulesByTime;

  /** By column: its seconds, less its share of all the seconds in its windows. */
  double[] excessSeconds = NONE;

  /** Its part of the meter's time, where work overlaps. */
  double sharedSeconds;

  /** How long it ran while its energy could be attributed, and how long otherwise. */
  double seconds;

  double missedSeconds;

  /** The time whose power is known only as a mean over other work too. */
  double pooledSeconds;

  /**
   * The time in which it was a pooled kernel among others. Pooled kernels are many, so they share
   * one account's correction in proportion to this, and need none of their own.
   */
  double poolClaimSeconds;

  /** A region's time in the open window that was in no work. */
  double freeSeconds;

  /** A region's time in the open window, by column; absent for other accounts. */
  private final double @Nullable [] inWindowByColumn;

  private double windowSeconds;
  private double windowPooledSeconds;
  private boolean inWindow;

  Account() {
    parent = null;
    inWindowByColumn = null;
  }

  /** For a region, or without a parent for a process. */
  Account(@Nullable Account parent, int columnLimit) {
    this.parent = parent;
    inWindowByColumn = new double[columnLimit];
  }

  /** Adds time in the open window, and joins that window's accounts if it is new there. */
  void add(int column, double shared, List<Account> window) {
    join(window);
    widen(column + 1);
    excessSeconds[column] += shared;
    if (column != Columns.OVERLAP) {
      windowSeconds += shared;
      if (inWindowByColumn != null) {
        inWindowByColumn[column] += shared;
      }
    }
  }

  /** Adds a kernel's time that the pool's account has too. */
  void addPooled(double shared, List<Account> window) {
    join(window);
    windowPooledSeconds += shared;
  }

  void join(List<Account> window) {
    if (!inWindow) {
      inWindow = true;
      window.add(this);
    }
  }

  /** Where a region has only a part of its process's time in a column, that part may differ. */
  void compareWith(Account process) {
    double[] own = Objects.requireNonNull(inWindowByColumn);
    double[] all = Objects.requireNonNull(process.inWindowByColumn);
    for (int i = 0; i < own.length; i++) {
      if (own[i] > 0 && own[i] < all[i]) {
        pooledSeconds += (i > Columns.POOL ? KERNEL_VARIATION : 1) * own[i] * (1 - own[i] / all[i]);
      }
    }
  }

  void closeWindow(double joules, double seconds, double[] secondsByColumn, int columns) {
    if (windowSeconds != 0) {
      widen(columns);
      double corrected = windowSeconds / seconds;
      for (int i = 0; i < columns; i++) {
        excessSeconds[i] -= corrected * secondsByColumn[i];
      }
    }
    double part = (windowSeconds + windowPooledSeconds) / seconds;
    joulesByTime += part * joules;
    sharedSeconds += windowSeconds + windowPooledSeconds;
    pooledSeconds += windowPooledSeconds * Math.max(0, 1 - part);
    poolClaimSeconds +=
        windowPooledSeconds * Math.max(1e-6, 1 - secondsByColumn[Columns.POOL] / seconds);
    windowSeconds = 0;
    windowPooledSeconds = 0;
    inWindow = false;
    if (inWindowByColumn != null) {
      Arrays.fill(inWindowByColumn, 0);
    }
  }

  /**
   * Takes so much of another account's correction into a group, where pooled kernels' errors
   * cancel.
   */
  void addExcess(Account other, double part) {
    widen(Math.max(Columns.POOL + 1, other.excessSeconds.length));
    for (int i = 0; i < other.excessSeconds.length; i++) {
      excessSeconds[i] += part * other.excessSeconds[i];
    }
    pooledSeconds = Math.abs(excessSeconds[Columns.POOL]);
  }

  private void widen(int columns) {
    if (excessSeconds.length < columns) {
      excessSeconds = Arrays.copyOf(excessSeconds, columns);
    }
  }
}
