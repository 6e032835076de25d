package io.kymo.emitter;

import io.kymo.events.Kind;
import io.kymo.events.Timing;
import java.util.List;

/** The fields and types of a record's first word, as layout.h draws them. */
final class Records {
  private Records() {}

  static final int BEGIN = 1;
  static final int END = 2;
  static final int PUSH = 3;
  static final int POP = 4;
  static final int CREATE_SECTION = 5;
  static final int END_COPY = 6;
  static final int PADDING = 8;
  static final int PENDING = 9;
  static final int NAME = 10;
  static final int CLOCK = 11;
  static final int END_BY_ID = 12;
  static final int START_SECTION = 13;
  static final int STOP_SECTION = 14;
  static final int DESTROY_SECTION = 15;
  static final int MARK = 16;
  static final int ALLOCATE = 17;
  static final int DEALLOCATE = 18;
  static final int BEGIN_COPY = 19;
  static final int SYNC_VIEW = 20;
  static final int MODIFY_VIEW = 21;
  static final int METADATA = 22;
  static final int SUBMIT = 23;
  static final int DEVICE_WORK = 24;
  static final int SETTLED = 25;
  static final int SAMPLE = 26;
  static final int PROBLEM = 27;
  static final int OUTCOME = 28;

  static final int THREAD_LIMIT = 1 << 12;
  static final long BELOW_ARGUMENT = (1L << 18) - 1;
  static final long BELOW_TIME = (1L << 37) - 1;
  static final long AFTER_GAP = 1;
  static final long NEW_THREAD = 2;
  static final long SUBMIT_KERNEL = 1L << 32;
  static final long SUBMIT_PLACED = 2L << 32;

  static final int NAME_NUMBER_LIMIT = 65_536 + 4096;
  static final int WEIGHT_LIMIT = 1 << 24;

  static final List<Kind> KINDS =
      List.of(Kind.FOR, Kind.REDUCE, Kind.SCAN, Kind.FENCE, Kind.REGION, Kind.SECTION);

  /** After {@link #KINDS}: a name that says which GPU a device is. */
  static final int GPU_KIND = 6;

  static final int NATIVE_KIND = 7;
  static final int NOTICE_KIND = 8;

  static final List<Timing> TIMINGS =
      List.of(Timing.HOST, Timing.FENCED, Timing.LAUNCH, Timing.DEVICE, Timing.SAMPLED);

  /** The byte that stands for about this period between samples. */
  static byte periodCode(double ns) {
    double quarterOctaves = 4 * Math.log(ns / 4) / Math.log(2);
    return (byte) Math.max(1, Math.min(4 * 42, Math.round(quarterOctaves)));
  }

  /** The record's type if it was committed in a lap of this parity, else 0. */
  static int type(long header, int lapParity) {
    return (int) (header >>> 1) & 31 & (((int) (header ^ lapParity) & 1) - 1);
  }

  static int thread(long header) {
    return (int) (header >>> 6) & (THREAD_LIMIT - 1);
  }

  static int argument(long header) {
    return (int) (header >>> 18) & ((1 << 19) - 1);
  }

  static long offsetNs(long header) {
    return header >>> 37;
  }

  /** A first word whose argument and time are 0. */
  static long untimed(int type, int thread, int lapParity) {
    return ((long) thread << 6) | ((long) type << 1) | lapParity;
  }

  /** The number of words after the first. */
  static int payloadWords(int type, long header) {
    return type >= PADDING ? argument(header) : 0;
  }
}
