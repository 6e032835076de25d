package io.kymo.processors;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Signal;

/**
 * The meeting point of the pipeline's thread and a subscriber's own. Batches go one way and results
 * the other, and neither side can keep the pipeline waiting for ever.
 */
final class Handover {
  private static final int PENDING_RESULTS = 16_384;
  private static final long LOOK_MS = 50;

  /** A subscriber that has caught up looks again after this, which is cheaper than waking it. */
  private static final long LINGER_MS = 5;

  /**
   * Batches are cut so that one takes a slow subscriber at most about this, and it is seen to live.
   * They are cut no smaller than that needs, since its cost may be per batch.
   */
  private static final long PORTION_NS = Patience.HANG_NS / 2;

  private final boolean spooled;
  private final Backlog backlog;
  private final Patience patience = new Patience();
  private final List<Event> results = new ArrayList<>();

  private boolean inputEnded;
  private @Nullable Throwable inputError;
  private boolean over;
  private @Nullable Throwable failure;
  private boolean subscriberWaits;
  private boolean subscriberSleeps;
  private boolean pipelineWaits;
  private int portionEvents = 16;
  private int lastEvents;
  private long lastTakenNs;

  /** A subscriber that has stopped making progress, or that nobody waits for any more. */
  static final class Abandoned extends RuntimeException {
    private static final long serialVersionUID = 1;

    Abandoned(String reason) {
      super(reason);
    }
  }

  Handover(boolean spooled, Runnable onTypesLost) {
    backlog = new Backlog(onTypesLost);
    this.spooled = spooled;
  }

  // The pipeline's side.

  synchronized void offer(Batch batch) {
    if (!over && batch.size() > 0) {
      backlog.add(batch);
      if (backlog.isOverflowing()) {
        end(new Abandoned("it fell too far behind for the room in TMPDIR"));
      } else if (subscriberSleeps || backlog.isHalfFull()) {
        notifyAll();
      }
    }
  }

  synchronized void endInput(@Nullable Throwable error) {
    inputEnded = true;
    inputError = error;
    notifyAll();
  }

  /**
   * Waits until there are results, or the stream may go on.
   *
   * @param deadlineNs when to stop waiting for a subscriber that is behind
   * @return the results so far; empty only if the stream may go on
   */
  synchronized List<Event> awaitResults(long deadlineNs) throws InterruptedException {
    while (true) {
      if (!over && patience.isExhausted(!subscriberWaits, results.size() >= PENDING_RESULTS)) {
        end(new Abandoned(patience.complaint()));
      }
      if (!results.isEmpty()) {
        List<Event> ready = List.copyOf(results);
        results.clear();
        notifyAll();
        return ready;
      }
      boolean holds = inputEnded || backlog.isCramped() || (!spooled && backlog.isFull());
      if (over || !holds || System.nanoTime() - deadlineNs >= 0) {
        return List.of();
      }
      pipelineWaits = true;
      wait(LOOK_MS);
      pipelineWaits = false;
    }
  }

  synchronized boolean isOver() {
    return over && results.isEmpty();
  }

  /** Why it was detached, once, after its last results. */
  synchronized @Nullable Throwable takeFailure() {
    Throwable taken = results.isEmpty() ? failure : null;
    failure = taken == null ? failure : null;
    return taken;
  }

  // The subscriber's side.

  /** Waits for the next batch, or the end. */
  synchronized Signal<Batch> take() {
    sizePortion();
    try {
      for (boolean lingered = false; backlog.isEmpty() && !inputEnded && !over; lingered = true) {
        subscriberWaits = true;
        subscriberSleeps = lingered;
        wait(lingered ? 0 : LINGER_MS);
      }
      subscriberWaits = false;
      subscriberSleeps = false;
      patience.tookInput();
      lastTakenNs = System.nanoTime();
      if (over) {
        throw new InterruptedException("detached");
      } else if (!backlog.isEmpty()) {
        Batch batch = backlog.remove(portionEvents);
        lastEvents = batch.size();
        if (pipelineWaits && !backlog.isHalfFull()) {
          notifyAll();
        }
        return Signal.next(batch);
      }
      return inputError != null ? Signal.error(inputError) : Signal.complete();
    } catch (IOException | InterruptedException e) {
      return Signal.error(e);
    }
  }

  /** Its thread is back from the last batch, so what remains to do happens on other threads. */
  synchronized void delivered() {
    patience.delivered();
  }

  synchronized void requested(long batches) {
    patience.requested(batches);
  }

  private void sizePortion() {
    long tookNs = System.nanoTime() - lastTakenNs;
    if (lastEvents > 0 && tookNs > PORTION_NS) {
      portionEvents = Math.max(1, lastEvents / 2);
    } else if (lastEvents == portionEvents && tookNs < PORTION_NS / 2) {
      portionEvents *= tookNs < PORTION_NS / 8 ? 4 : 2;
    }
  }

  /** Waits while the pipeline has many results still to fetch. */
  synchronized void give(Event result) {
    try {
      while (results.size() >= PENDING_RESULTS && !over) {
        notifyAll();
        wait();
      }
    } catch (InterruptedException e) {
      end(e);
    }
    if (over) {
      throw new Abandoned("detached"); // ends a source of results that would never end
    }
    results.add(result);
    patience.gaveResult();
  }

  /** Either side may end it, and the first one's reason stands. */
  synchronized void end(@Nullable Throwable reason) {
    if (!over) {
      over = true;
      failure = reason;
      backlog.clear();
      notifyAll();
    }
  }
}
