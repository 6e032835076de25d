package io.kymo.processors.power.meters;

import io.kymo.events.PowerSample;
import java.io.IOException;
import java.util.List;

/** A meter that is being read, and how that is going. */
final class Channel {
  /** A driver may fail now and then, and a counter loses nothing by that. */
  private static final long GRACE_NS = 500_000_000;

  final Found found;
  private volatile String failure;
  private volatile long succeededNs = System.nanoTime();

  Channel(Found found) {
    this.found = found;
    failure = found.failure();
  }

  List<PowerSample.Step> read() {
    try {
      List<PowerSample.Step> steps = found.gauge().read(System.nanoTime());
      succeededNs = System.nanoTime();
      failure = "";
      return steps;
    } catch (IOException e) {
      failure = String.valueOf(e.getMessage());
      return List.of();
    }
  }

  /** Why it cannot be read now; empty if it can. */
  String failure() {
    long silentNs = System.nanoTime() - succeededNs;
    if (failure.isEmpty()) {
      return silentNs > CounterGauge.SILENCE_NS ? "it does not answer" : "";
    }
    return silentNs > GRACE_NS || !found.works() ? failure : "";
  }
}
