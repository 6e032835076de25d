package io.kymo.emitter;

import io.kymo.events.TuningAnswer;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;

/** The answers at the end of a tuned process's file, as layout.h draws them. */
final class AnswerTable {
  private AnswerTable() {}

  static final int PROBLEM_LIMIT = 1024;
  static final int OUTPUT_LIMIT = 14;

  private static final int ANSWER_BYTES = 64;
  static final int WORDS = PROBLEM_LIMIT * ANSWER_BYTES / Long.BYTES;

  private static final long SEARCHING = 32;

  /** A reader that meets half an answer still gets candidates, and its outcome says which. */
  static void publish(ByteBuffer table, TuningAnswer answer) {
    int at = Objects.checkIndex(answer.problem(), PROBLEM_LIMIT) * ANSWER_BYTES;
    putChoice(table, at + Long.BYTES, answer.best());
    putChoice(table, at + Long.BYTES + OUTPUT_LIMIT * Short.BYTES, answer.trial());
    long serial = Math.max(1, ((table.getLong(at) >>> 32) + 1) & 0xffffffffL);
    VarHandle.releaseFence();
    table.putLong(
        at,
        (serial << 32)
            | (answer.trial().isEmpty() ? 0 : SEARCHING)
            | (Integer.numberOfTrailingZeros(answer.stride()) & 31));
  }

  private static void putChoice(ByteBuffer table, int at, List<Integer> choice) {
    for (int i = 0; i < Math.min(OUTPUT_LIMIT, choice.size()); i++) {
      table.putShort(at + i * Short.BYTES, choice.get(i).shortValue());
    }
  }
}
