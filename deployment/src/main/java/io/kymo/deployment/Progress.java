package io.kymo.deployment;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/** Shows on stderr how far long work has got. Short work shows nothing. */
final class Progress implements AutoCloseable {
  private static final long QUIET_MS = 2000;

  private final boolean terminal = Boolean.getBoolean("kymo.stderrIsTerminal");
  private final CountDownLatch closed = new CountDownLatch(1);
  private boolean shown;

  static Progress percent(String verb, DoubleSupplier fraction) {
    return new Progress(() -> verb + " " + (int) (100 * fraction.getAsDouble()) + "%");
  }

  Progress(Supplier<String> state) {
    Thread thread = new Thread(() -> follow(state), "kymo-progress");
    thread.setDaemon(true);
    thread.start();
  }

  private void follow(Supplier<String> state) {
    try {
      long waitMs = QUIET_MS;
      while (!closed.await(waitMs, TimeUnit.MILLISECONDS)) {
        show(state.get());
        waitMs = terminal ? 200 : 5000;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void show(String state) {
    if (closed.getCount() > 0) {
      shown = true;
      System.err.print("kymo: " + state + (terminal ? "\r" : "\n"));
    }
  }

  @Override
  public synchronized void close() {
    closed.countDown();
    if (shown && terminal) {
      System.err.print(" ".repeat(48) + "\r");
    }
  }
}
