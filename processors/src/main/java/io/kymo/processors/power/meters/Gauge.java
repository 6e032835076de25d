package io.kymo.processors.power.meters;

import io.kymo.events.Meter;
import io.kymo.events.PowerSample;
import java.io.IOException;
import java.util.List;

/** Reads one meter. One thread at a time calls it. */
public interface Gauge {
  Meter meter();

  /** How often it is best read. */
  long periodNs();

  /**
   * The steps that are complete since the previous call, which follow the earlier ones in time.
   *
   * @param nowNs as {@link System#nanoTime} gives it, which is the steps' clock too
   * @throws IOException with the cause in words for the user; a later call may succeed
   */
  List<PowerSample.Step> read(long nowNs) throws IOException;

  /** Likewise, with any step that it was holding back to make it longer or better timed. */
  default List<PowerSample.Step> flush(long nowNs) throws IOException {
    return read(nowNs);
  }
}
