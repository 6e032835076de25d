package io.kymo.deployment;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Lets a command end in good order at SIGINT, SIGTERM or SIGHUP, with its own exit status. */
final class Interruption {
  private Interruption() {}

  /** A scheduler gives about 30 s. */
  private static final long PATIENCE_SECONDS = 20;

  private static final CompletableFuture<Integer> STATUS = new CompletableFuture<>();

  /** The action must make the command return. */
  static void onSignal(Runnable stop) {
    Runnable hook =
        () -> {
          if (!STATUS.isDone()) {
            stop.run();
            int status =
                STATUS
                    .completeOnTimeout(Kymo.EXIT_FAILED, PATIENCE_SECONDS, TimeUnit.SECONDS)
                    .join();
            Runtime.getRuntime().halt(status);
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(hook));
  }

  /** How every command ends. */
  static void exit(int status) {
    STATUS.complete(status);
    System.exit(status);
  }
}
