package io.kymo.processors.power.meters;

import io.kymo.events.PowerSample;
import io.kymo.events.summary.Summary;
import io.kymo.processors.power.Scenario;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.GZIPInputStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A recording from a real GPU; the README beside the files describes them. */
record H100Trace(Summary summary, Map<String, Double> soloWatts, double counterJoules) {
  /** Sends the counter's readings through the gauge, and the result through the estimator. */
  static H100Trace replay(Path file) throws IOException {
    JsonNode json;
    try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
      json = JsonMapper.shared().readTree(in);
    }
    AtomicLong microjoules = new AtomicLong();
    Gauge gauge = new CounterGauge(Scenario.GPU_METER, microjoules::get, 0, 100 * Scenario.MS);
    List<PowerSample.Step> steps = new ArrayList<>();
    for (JsonNode reading : json.required("meter_us_mj")) {
      microjoules.set(1000 * reading.get(1).longValue());
      steps.addAll(gauge.read(1000 * reading.get(0).longValue()));
    }
    Scenario scenario = new Scenario().meter(Scenario.GPU_METER, steps);
    Scenario.Rank rank = scenario.rank(steps.get(0).timeNs()).push("loop");
    for (JsonNode launch : json.required("kernels_start_us_end_us_name")) {
      rank.nowNs = 1000 * launch.get(0).longValue();
      rank.kernel(
          launch.get(2).stringValue(),
          Scenario.GPU,
          1000 * launch.get(1).longValue() - rank.nowNs,
          0);
    }
    rank.pop().nowNs = steps.get(steps.size() - 1).endNs();
    Map<String, Double> solo = new LinkedHashMap<>();
    json.required("solo_watts").forEachEntry((name, watts) -> solo.put(name, watts.doubleValue()));
    return new H100Trace(scenario.run(), solo, microjoules.get() / 1e6);
  }
}
