package io.kymo.emitter;

import io.kymo.events.Batch;
import io.kymo.events.ProcessState;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What the ring is to the connector: orders Java callers' callbacks, and bounds their events. */
final class CallbackQueue {
  static final int CAPACITY_EVENTS = 65_536;

  private static final int WAKE_EVENTS = 4096;
  private static final long POLL_MS = 50;

  /** As in the connector, a subscriber that takes nothing for this long is waited for no more. */
  private static final long SILENCE_LIMIT_NS = 9_000_000_000L;

  private final Pairer pairer;
  private final Overflow overflow;
  private final LongSupplier clockNs;
  private final Map<Thread, Lane> lanes = new HashMap<>();
  private boolean gaveUp;
  private boolean cancelled;
  private boolean closed;

  CallbackQueue(Pairer pairer, Overflow overflow, LongSupplier clockNs) {
    this.pairer = pairer;
    this.overflow = overflow;
    this.clockNs = clockNs;
  }

  /**
   * Runs one callback on the calling thread's lane. Work still pairs up when there is no room, and
   * only its event is dropped, so nothing needs restating afterwards.
   *
   * @param entry whether to time it after any wait for room, rather than before
   */
  synchronized void run(boolean entry, Consumer<Lane> callback) {
    long beforeNs = clockNs.getAsLong();
    boolean waited = awaitRoom();
    if (closed) {
      return;
    }
    Lane lane = lane();
    pairer.callback(lane, entry && waited ? clockNs.getAsLong() : beforeNs);
    int size = pairer.ledger.size();
    pairer.ledger.dropping = size >= CAPACITY_EVENTS;
    callback.accept(lane);
    pairer.ledger.dropping = false;
    if (size == WAKE_EVENTS) {
      notifyAll();
    }
  }

  private boolean mustWait() {
    return pairer.ledger.size() >= CAPACITY_EVENTS
        && overflow == Overflow.BLOCK
        && !(gaveUp || cancelled || closed);
  }

  private boolean awaitRoom() {
    if (!mustWait()) {
      return false;
    }
    long startNs = System.nanoTime();
    try {
      while (mustWait()) {
        wait(POLL_MS);
        gaveUp |= mustWait() && System.nanoTime() - startNs > SILENCE_LIMIT_NS;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    pairer.ledger.blockedNs += System.nanoTime() - startNs;
    return true;
  }

  private Lane lane() {
    Lane lane = lanes.get(Thread.currentThread());
    if (lane == null) {
      Thread ended = lanes.keySet().stream().filter(t -> !t.isAlive()).findAny().orElse(null);
      lane = ended == null ? null : lanes.remove(ended);
      lane = lane != null ? lane : pairer.newLane(lanes.size());
      pairer.handOver(lane);
      lanes.put(Thread.currentThread(), lane);
    }
    return lane;
  }

  synchronized void close() {
    if (!closed) {
      closed = true;
      pairer.end(clockNs.getAsLong(), ProcessState.FINISHED, "finalized");
      notifyAll();
    }
  }

  synchronized void cancel() {
    cancelled = true;
    notifyAll();
  }

  /** Waits for the next batch; null at the end. */
  synchronized @Nullable Batch take() throws IOException {
    try {
      for (boolean first = true; !closed && !cancelled; first = false) {
        pairer.tickUpTo(clockNs.getAsLong());
        if (pairer.ledger.size() >= (first ? WAKE_EVENTS : 1)) {
          break;
        }
        wait(POLL_MS);
      }
    } catch (InterruptedException e) {
      throw new InterruptedIOException("the emitter's reader was interrupted");
    }
    gaveUp = false;
    notifyAll();
    return pairer.ledger.take();
  }
}
