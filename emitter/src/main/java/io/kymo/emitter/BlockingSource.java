package io.kymo.emitter;

import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** A source that waits for its next item. */
interface BlockingSource<T> {
  /** Null at the end. */
  @Nullable T next() throws IOException;

  /** Calls the source once per item demanded, on a new thread, which subscribers may block. */
  static <T> Flux<T> flux(String threadName, BlockingSource<T> source) {
    Flux<T> items =
        Flux.generate(
            sink -> {
              try {
                T item = source.next();
                if (item == null) {
                  sink.complete();
                } else {
                  sink.next(item);
                }
              } catch (IOException e) {
                sink.error(e);
              }
            });
    return Flux.using(
        () ->
            Executors.newSingleThreadExecutor(
                task -> {
                  Thread thread = new Thread(task, threadName);
                  thread.setDaemon(true);
                  return thread;
                }),
        thread -> items.subscribeOn(Schedulers.fromExecutor(thread)),
        ExecutorService::shutdown,
        false);
  }
}
