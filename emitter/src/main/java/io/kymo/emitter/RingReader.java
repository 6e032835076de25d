package io.kymo.emitter;

import io.kymo.emitter.RingFile.Field;
import io.kymo.events.Batch;
import io.kymo.events.ProcessState;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads one ring in order, and hands its words back to the writers only as batches are taken. */
final class RingReader {
  private static final int BATCH_WORDS = 32_768;

  /** Words are copied out in pieces, which is fast even before the JIT has run. */
  private static final int PIECE_WORDS = 512;

  private static final long[] ZEROES = new long[PIECE_WORDS];

  /** A record is committed a little after its time was read, so idle ticks lag by this much. */
  private static final long TICK_LAG_NS = 20_000_000;

  private final RingFile file;
  private final int capacity;
  private final Pairer pairer;
  private final RecordDecoder decoder;
  private final NameTable names;
  private final Steering steering;
  private final long monotonicToEventNs;
  private final long[] piece = new long[PIECE_WORDS];
  private final long consumedByPredecessor;

  private long lap;
  private int index;
  private boolean started;
  private boolean caughtUp;
  private boolean stuck;
  private boolean ended;

  /** Records that a writer had begun when it was killed; each counts as a dropped callback. */
  private long torn;

  private @Nullable Ending ending;

  private record Ending(long position, long monotonicNs, ProcessState state, String cause) {}

  RingReader(RingFile file, Pairer pairer, long monotonicToEventNs, double timingBudget) {
    this.file = file;
    this.pairer = pairer;
    this.monotonicToEventNs = monotonicToEventNs;
    capacity = (int) file.get(Field.CAPACITY_WORDS);
    long position = file.get(Field.READ_POSITION);
    lap = position >>> 32;
    index = (int) position;
    consumedByPredecessor = file.get(Field.CONSUMED);
    names = new NameTable(file, pairer);
    steering = new Steering(timingBudget, file);
    decoder = new RecordDecoder(pairer, names, steering, monotonicToEventNs, position != 0);
  }

  /** Reads no further than what has been written by now, and then ends the process's events. */
  void endAfterBacklog(long monotonicNs, ProcessState state, String cause) {
    if (ending == null) {
      ending = new Ending(file.get(Field.WRITE_POSITION), monotonicNs, state, cause);
    }
  }

  boolean hasEnded() {
    return ended;
  }

  /** Whether the last poll found nothing more; polling again at once would only slow the writer. */
  boolean isCaughtUp() {
    return caughtUp && ending == null;
  }

  /**
   * Whether the last poll got nowhere because a writer has claimed words and not committed them.
   */
  boolean isStuck() {
    return stuck && ending == null;
  }

  /** The next events, or null if there are none now. */
  @Nullable Batch poll(long monotonicNowNs) {
    try {
      readBatch();
    } catch (IndexOutOfBoundsException | IllegalStateException e) {
      file.set(Field.READER, RingFile.READER_CLOSED);
      String cause = "its ring was overwritten (" + e.getMessage() + "), so the rest is unknown";
      end(new Ending(0, monotonicNowNs, ProcessState.RUNNING, cause));
      return pairer.ledger.take();
    }
    if (ending != null && position() >= ending.position) {
      end(ending);
    } else if (caughtUp) {
      pairer.tickUpTo(monotonicNowNs + monotonicToEventNs - TICK_LAG_NS);
      steering.steer(monotonicNowNs + monotonicToEventNs);
    }
    return pairer.ledger.take();
  }

  private void end(Ending how) {
    updateAccounts();
    decoder.forgetOpenWork(file::isInGap);
    if (consumedByPredecessor > 0) {
      pairer.ledger.noticeOnce(
          how.monotonicNs + monotonicToEventNs,
          "A collector died during the run. Memory figures start afresh there, and what it had read counts as dropped unless Kafka has it. Its files hold that part: those you asked for, or else JOB.HOST.json in ~/.local/state/kymo.");
    }
    if (steering.hasOverspent(how.monotonicNs + monotonicToEventNs)) {
      pairer.ledger.noticeOnce(
          how.monotonicNs + monotonicToEventNs,
          "Sampling may have cost over twice its budget. First launches are fenced whatever that costs, which shows in a short job.");
    }
    pairer.end(how.monotonicNs + monotonicToEventNs, how.state, how.cause);
    ended = true;
  }

  private void updateAccounts() {
    pairer.ledger.dropped = file.get(Field.DROPPED) + lost();
    pairer.ledger.blockedNs = file.get(Field.BLOCKED_NS);
  }

  private long lost() {
    return consumedByPredecessor + decoder.unplaced + torn;
  }

  private long position() {
    return (lap << 32) | index;
  }

  private void readBatch() {
    if (!started) {
      started = true;
      names.loadSaved();
    }
    updateAccounts();
    caughtUp = false;
    int words = 0;
    while (words < BATCH_WORDS && !caughtUp) {
      words += readPiece();
    }
    stuck = words == 0 && file.get(Field.WRITE_POSITION) > position();
    release();
  }

  private int readPiece() {
    if (index == capacity && (ending == null || position() < ending.position)) {
      lap++;
      index = 0;
    }
    long available = (long) capacity - index;
    if (ending != null) {
      available = Math.min(available, ending.position - position());
    }
    if (available <= 0) {
      caughtUp = true;
      return 0;
    }
    int count = (int) Math.min(available, PIECE_WORDS);
    file.words.get(RingFile.RING_WORD + index, piece, 0, count);
    VarHandle.acquireFence(); // pairs with ring_commit: a committed record's payload is there
    int start = index;
    while (index - start < count && !caughtUp) {
      index = start + decoder.decodeKernels(piece, index - start, count, (int) lap & 1);
      if (index - start < count) {
        readOther(piece[index - start]);
      }
    }
    return index - start;
  }

  private void readOther(long header) {
    int type = Records.type(header, (int) lap & 1);
    int words = Records.payloadWords(type, header);
    Objects.checkFromIndexSize(index, words + 1, capacity);
    int first = RingFile.RING_WORD + index + 1;
    if (type != 0 && type < Records.PADDING) {
      decoder.decode(type, header);
    } else if (type != 0 && type != Records.PENDING) {
      updateAccounts();
      decoder.decode(type, header, new Payload(file, first, words));
    } else if (ending == null) {
      caughtUp = true;
      return;
    } else {
      torn++;
    }
    index += 1 + words;
    if (words > 0) {
      // Left as they are, these words could pass for committed records in a later lap.
      for (int done = 0; done < words; done += PIECE_WORDS) {
        file.words.put(first + done, ZEROES, 0, Math.min(PIECE_WORDS, words - done));
      }
      release(); // a successor must start after the cleared words
    }
  }

  private void release() {
    file.set(Field.CONSUMED, pairer.ledger.received + lost());
    file.set(Field.READ_POSITION, position());
  }
}
