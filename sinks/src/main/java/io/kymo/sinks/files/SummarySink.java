package io.kymo.sinks.files;

import io.kymo.events.Batch;
import io.kymo.events.codec.SummaryJson;
import io.kymo.events.plugin.Delivery;
import io.kymo.events.summary.Summarizer;
import io.kymo.events.summary.Summary;
import io.kymo.sinks.Sink;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Writes the summary as JSON. Each version replaces the last in one step. */
public final class SummarySink implements Sink {
  private static final Duration CHECKPOINT_PERIOD = Duration.ofSeconds(3);

  private final OutputFile file;
  private final boolean checkpoints;
  private final boolean kept;

  private SummarySink(Path path, boolean checkpoints, boolean kept) {
    this.kept = kept;
    this.file = OutputFile.whole(path);
    this.checkpoints = checkpoints && !OutputFile.isStream(path);
  }

  /** Writes when the stream ends. */
  public static SummarySink atEnd(Path path) {
    return new SummarySink(path, false, true);
  }

  /** Also writes every three seconds, on another thread, so that a slow disk holds nothing up. */
  public static SummarySink withCheckpoints(Path path) {
    return new SummarySink(path, true, true);
  }

  /**
   * Checkpoints likewise, but removes the file at the end: it stays only if its writer is killed.
   */
  public static SummarySink inCaseOfKill(Path path) {
    return new SummarySink(path, true, false);
  }

  @Override
  public Delivery delivery() {
    return Delivery.DIRECT;
  }

  @Override
  public String name() {
    return "the summary";
  }

  @Override
  public Mono<Void> consume(Flux<Batch> batches) {
    return Mono.using(
        Run::new,
        run -> batches.doOnNext(run.summarizer::add).then(Mono.fromRunnable(run::writeLast)));
  }

  private final class Run implements AutoCloseable {
    final Summarizer summarizer = new Summarizer();
    private final CountDownLatch ended = new CountDownLatch(1);

    Run() {
      if (checkpoints) {
        Thread thread = new Thread(this::checkpointUntilEnd, "kymo-checkpoint");
        thread.setDaemon(true);
        thread.start();
      }
    }

    private void checkpointUntilEnd() {
      try {
        long pauseNs = CHECKPOINT_PERIOD.toNanos();
        while (!ended.await(pauseNs, TimeUnit.NANOSECONDS)) {
          long startNs = System.nanoTime();
          checkpoint();
          // A huge summary is written less often, rather than take more than a fifth of a core.
          pauseNs = Math.max(CHECKPOINT_PERIOD.toNanos(), 4 * (System.nanoTime() - startNs));
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    private synchronized void checkpoint() {
      try {
        if (ended.getCount() > 0) {
          write();
        }
      } catch (UncheckedIOException e) {
        // The disk may recover; if not, the last write fails too, and that is reported.
      }
    }

    synchronized void writeLast() {
      close();
      if (kept) {
        write();
      } else {
        file.path().toFile().delete();
      }
    }

    private void write() {
      Summary summary = summarizer.snapshot();
      file.write(out -> SummaryJson.write(summary, out));
    }

    @Override
    public void close() {
      ended.countDown();
    }
  }
}
