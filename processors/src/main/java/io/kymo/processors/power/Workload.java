package io.kymo.processors.power;

import io.kymo.events.Meter;
import java.util.Arrays;
import java.util.Collection;

/** What runs on one meter's device in a slice. */
final class Workload {
  /** So long without work is a pause, and not a part of a loop. */
  static final int QUIET_SLICES = 30;

  private final Meter meter;
  private final int number;
  private final Gpus gpus;

  /** The first and the last slice of the stretch without work that was last looked at. */
  private long freeFrom = Long.MIN_VALUE;

  private long freeTo = Long.MIN_VALUE;

  /** For the meter that has this place in each activity's postings. */
  Workload(Meter meter, int number, Gpus gpus) {
    this.meter = meter;
    this.number = number;
    this.gpus = gpus;
  }

  /** The process's time in work on this device; NaN if that is unknown. */
  double busySeconds(Books books, long index) {
    Slice slice = books.track.slice(index);
    if (slice == null || !slice.hasMore) {
      return slice == null || meter.part() == Meter.Part.GPU ? 0 : (double) slice.hostNs() / 1e9;
    }
    double ns = 0;
    for (int i = 0; i < slice.size; i++) {
      Activity activity = slice.activities[i];
      boolean applies = activity.device != Activity.EVERYWHERE || books.isUser;
      if (activity.role != Activity.Role.REGION
          && applies
          && postingOf(activity, books) != Posting.ELSEWHERE) {
        ns += activity.role == Activity.Role.UNKNOWN ? Double.NaN : (double) slice.busyNs[i];
      }
    }
    return ns / 1e9;
  }

  /**
   * Whether a slice without work is part of a pause. It looks up to {@link #QUIET_SLICES} ahead.
   */
  boolean isQuiet(Collection<Books> all, long index) {
    if (index > freeTo + 1 || (index > freeTo && freeTo - freeFrom + 1 < QUIET_SLICES)) {
      freeFrom = index;
    }
    freeTo = Math.max(freeTo, index);
    while (freeTo - freeFrom + 1 < QUIET_SLICES && isFree(all, freeTo + 1)) {
      freeTo++;
    }
    return freeTo - freeFrom + 1 >= QUIET_SLICES;
  }

  private boolean isFree(Collection<Books> all, long index) {
    for (Books books : all) {
      if (busySeconds(books, index) != 0) {
        return false;
      }
    }
    return true;
  }

  Posting postingOf(Activity activity, Books books) {
    if (activity.postings.length <= number) {
      activity.postings = Arrays.copyOf(activity.postings, number + 1);
    }
    Posting posting = activity.postings[number];
    if (posting == null) {
      posting = isHere(activity, books.track) ? books.open(activity) : Posting.ELSEWHERE;
      activity.postings[number] = posting;
    }
    return posting;
  }

  private boolean isHere(Activity activity, Track track) {
    return switch (activity.device) {
      case Activity.EVERYWHERE -> true;
      case Activity.HOST -> meter.part() != Meter.Part.GPU;
      default -> meter.equals(gpus.meterOf(track, activity.device));
    };
  }
}
