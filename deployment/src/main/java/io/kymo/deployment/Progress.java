package io.kymo.deployment;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;

/** Shows on stderr how far a long read has got. A short one shows nothing. */
final class Progress implements AutoCloseable {
  private static final long QUIET_MS = 2000;

  private final boolean terminal = Boolean.getBoolean("kymo.stderrIsTerminal");
  private final CountDownLatch closed = new CountDownLatch(1);
  private boolean shown;

  Progress(DoubleSupplier fraction) {
    Thread thread = new Thread(() -> follow(fraction), "kymo-progress");
    thread.setDaemon(true);
    thread.start();
  }

  private void follow(DoubleSupplier fraction) {
    try {
      long waitMs = QUIET_MS;
      while (!closed.await(waitMs, TimeUnit.MILLISECONDS)) {
        show((int) (100 * fraction.getAsDouble()));
        waitMs = terminal ? 200 : 5000;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void show(int percent) {
    if (closed.getCount() > 0) {
      shown = true;
      System.err.print("kymo: read " + percent + "%" + (terminal ? "\r" : "\n"));
    }
  }

  @Override
  public synchronized void close() {
    closed.countDown();
    if (shown && terminal) {
      System.err.print(" ".repeat(20) + "\r");
    }
  }
}
