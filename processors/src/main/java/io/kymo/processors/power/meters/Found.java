package io.kymo.processors.power.meters;

import io.kymo.events.Meter;
import io.kymo.events.PowerSample;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A meter as it was found.
 *
 * @param socket the CPU socket that it belongs to; -1 if none or unknown
 * @param failure why it cannot be read; empty if it can
 */
public record Found(Gauge gauge, int socket, String failure) {
  /** Tries one reading. */
  static Found probing(Gauge gauge, int socket, Reading probe) {
    try {
      probe.get();
      return new Found(gauge, socket, "");
    } catch (IOException e) {
      return new Found(gauge, socket, String.valueOf(e.getMessage()));
    }
  }

  /** For a whole source that cannot be used. */
  static Found broken(Meter meter, String failure) {
    Reading failing =
        () -> {
          throw new IOException(failure);
        };
    return probing(new CounterGauge(meter, failing, 0, 0), -1, failing);
  }

  public Meter meter() {
    return gauge.meter();
  }

  public boolean works() {
    return failure.isEmpty();
  }

  boolean is(Meter.Part part) {
    return meter().part() == part;
  }

  /** The same readings under another description. */
  Found as(Meter meter) {
    return new Found(new Adjusted(gauge, meter, UnaryOperator.identity()), socket, failure);
  }

  /** A gauge whose steps pass through a function. */
  record Adjusted(Gauge gauge, Meter meter, UnaryOperator<PowerSample.Step> change)
      implements Gauge {
    @Override
    public long periodNs() {
      return gauge.periodNs();
    }

    @Override
    public List<PowerSample.Step> read(long nowNs) throws IOException {
      return gauge.read(nowNs).stream().map(change).toList();
    }

    @Override
    public List<PowerSample.Step> flush(long nowNs) throws IOException {
      return gauge.flush(nowNs).stream().map(change).toList();
    }
  }
}
