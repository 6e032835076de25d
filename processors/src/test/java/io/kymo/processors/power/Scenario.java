package io.kymo.processors.power;

import io.kymo.events.Batch;
import io.kymo.events.Device;
import io.kymo.events.DeviceProgress;
import io.kymo.events.EnergyRow;
import io.kymo.events.Event;
import io.kymo.events.Gap;
import io.kymo.events.Kernel;
import io.kymo.events.KernelSample;
import io.kymo.events.Kind;
import io.kymo.events.Metadata;
import io.kymo.events.Meter;
import io.kymo.events.OpenWork;
import io.kymo.events.PowerSample;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessStarted;
import io.kymo.events.ProcessState;
import io.kymo.events.Region;
import io.kymo.events.RegionPath;
import io.kymo.events.Site;
import io.kymo.events.Span;
import io.kymo.events.Tick;
import io.kymo.events.Timing;
import io.kymo.events.summary.EnergyTotals;
import io.kymo.events.summary.Summarizer;
import io.kymo.events.summary.Summary;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;

/** A metered job on one node, made up or recorded, as the events that a collector would give. */
public final class Scenario {
  public static final long MS = 1_000_000;
  public static final Device GPU = Device.fromKokkosId(2 << 24);
  public static final Meter CPU_METER = Meter.of("package-0", Meter.Part.CPU, "test");
  public static final Meter GPU_METER =
      Meter.of("gpu-0", Meter.Part.GPU, "test")
          .withGpu(List.of("0000:3b:00.0", "GPU-5ca1ab1e", "0"), 700_000L);

  private static final String RUN = "run";

  private final List<Rank> ranks = new ArrayList<>();
  private final Map<Meter, List<PowerSample.Step>> meters = new LinkedHashMap<>();

  /** Power that work adds to a made-up meter. */
  private record Load(long fromNs, long toNs, double watts) {}

  private final List<Load> loads = new ArrayList<>();

  public final class Rank {
    final ProcessInfo process =
        new ProcessInfo(
            "p" + ranks.size(), "node", ranks.size(), "job", ranks.size(), null, 1_800_000_000);
    final long startNs;
    final List<Event> facts = new ArrayList<>();
    private final Deque<Long> regionStarts = new ArrayDeque<>();
    private RegionPath path = RegionPath.ROOT;
    public long nowNs;
    public int thread;
    private long delayNs;

    Rank(long startNs) {
      this.startNs = startNs;
      nowNs = startNs;
    }

    private Site site(Kind kind, String name, Device device, Timing timing) {
      return new Site(process, thread, kind, name, path, device, timing);
    }

    /** On the host if the device is null. */
    public Rank kernel(String name, Device device, long ns, double addedWatts) {
      return kernel(name, device, device == null ? Timing.HOST : Timing.FENCED, ns, addedWatts);
    }

    public Rank kernel(String name, Device device, Timing timing, long ns, double addedWatts) {
      facts.add(new Kernel(site(Kind.FOR, name, device, timing), nowNs, ns, ns, false));
      return outside(ns, addedWatts);
    }

    public Rank outside(long ns, double addedWatts) {
      loads.add(new Load(nowNs, nowNs + ns, addedWatts));
      nowNs += ns;
      return this;
    }

    public Rank push(String name) {
      regionStarts.push(nowNs);
      path = path.child(name);
      return this;
    }

    public Rank pop() {
      String name = path.name();
      path = path.parent();
      long sinceNs = regionStarts.pop();
      facts.add(
          new Region(
              site(Kind.REGION, name, null, Timing.HOST), sinceNs, nowNs - sinceNs, 0, false));
      return this;
    }

    public Rank gpu(int index, String id) {
      facts.add(new Metadata(process, nowNs, Metadata.GPU_KEY + index, id));
      return this;
    }

    /** Has the device report its kernels so late, with its progress before each tick. */
    public Rank reportingAfter(long ns) {
      delayNs = ns;
      return this;
    }

    /** A launch that takes the host no time, and is fenced if it has a weight. */
    public Rank sampled(String name, long ns, double addedWatts, long weight) {
      Site site = site(Kind.FOR, name, GPU, Timing.LAUNCH);
      if (weight > 0) {
        facts.add(new KernelSample(site.on(GPU, Timing.SAMPLED), nowNs, ns, 0, weight));
      }
      facts.add(new Kernel(site, nowNs, 0, 0, false));
      return outside(ns, addedWatts);
    }

    public Rank drop() {
      facts.add(new Gap(process, nowNs, 2));
      return this;
    }

    private List<Event> events() {
      List<Event> events = new ArrayList<>(facts);
      for (long ns = (startNs / Tick.PERIOD_NS + 1) * Tick.PERIOD_NS;
          ns < nowNs;
          ns += Tick.PERIOD_NS) {
        if (delayNs > 0) {
          events.add(new DeviceProgress(process, ns, ns - delayNs - 10 * MS, 0, 0, List.of()));
        }
        events.add(tick(ns));
      }
      events.add(tick(nowNs));
      events.sort(
          Comparator.comparingLong(
              event ->
                  Math.min(nowNs, completeNs(event) + (event instanceof Kernel ? delayNs : 0))));
      events.add(0, new ProcessStarted(process, startNs, "app"));
      events.add(1, new Metadata(process, startNs, Metadata.METERS_KEY, RUN));
      events.add(new ProcessEnded(process, nowNs, ProcessState.FINISHED, "finalized"));
      return events;
    }

    private Tick tick(long ns) {
      List<OpenWork> open = new ArrayList<>();
      for (Event fact : facts) {
        if (fact instanceof Span span && span.timeNs() < ns && completeNs(span) > ns) {
          Site site = span.site();
          open.add(
              0,
              new OpenWork(
                  site.thread(),
                  site.kind(),
                  site.name(),
                  span.timeNs(),
                  site.device(),
                  site.timing()));
        }
      }
      return new Tick(process, ns, 0, 0, "", open);
    }
  }

  private static long completeNs(Event event) {
    return event.timeNs() + (event instanceof Span span ? span.durationNs() : 0);
  }

  public Rank rank(long startNs) {
    Rank rank = new Rank(startNs);
    ranks.add(rank);
    return rank;
  }

  private long endNs() {
    return ranks.stream().mapToLong(rank -> rank.nowNs).max().orElseThrow() + 200 * MS;
  }

  public Scenario meter(Meter meter, List<PowerSample.Step> steps) {
    meters.put(meter, steps);
    return this;
  }

  /** What an exact meter would read of the work so far, in steps of 100 ms and that much later. */
  public List<PowerSample.Step> steps(double idleWatts, long lagNs) {
    return steps(idleWatts, lagNs, 100 * MS);
  }

  public List<PowerSample.Step> steps(double idleWatts, long lagNs, long stepNs) {
    double[] microjoules = new double[(int) ((endNs() + stepNs - 1) / stepNs)];
    for (Load load : loads) {
      for (long at = load.fromNs + lagNs, to; at < load.toNs + lagNs; at = to) {
        to = Math.min(load.toNs + lagNs, (at / stepNs + 1) * stepNs);
        microjoules[(int) (at / stepNs)] += load.watts * (double) (to - at) / 1e3;
      }
    }
    List<PowerSample.Step> steps = new ArrayList<>();
    for (int i = 0; i < microjoules.length; i++) {
      long whole = Math.round(microjoules[i] + idleWatts * (double) stepNs / 1e3);
      steps.add(new PowerSample.Step(i * stepNs, (i + 1) * stepNs, whole, whole * MS / stepNs));
    }
    return steps;
  }

  /** Each process's events, then the samples, each list in its own order. */
  public List<List<Event>> streams() {
    List<List<Event>> streams = new ArrayList<>(ranks.stream().map(Rank::events).toList());
    List<Event> samples = new ArrayList<>();
    for (long from = 0; from < endNs(); from += Tick.PERIOD_NS) {
      long fromNs = from;
      boolean last = from + Tick.PERIOD_NS >= endNs();
      long toNs = last ? endNs() : from + Tick.PERIOD_NS;
      List<PowerSample.Readings> readings = new ArrayList<>();
      meters.forEach(
          (meter, steps) ->
              readings.add(
                  new PowerSample.Readings(
                      meter,
                      steps.stream()
                          .filter(s -> s.endNs() > fromNs && (last || s.endNs() <= toNs))
                          .toList(),
                      "")));
      List<String> members =
          ranks.stream()
              .filter(
                  rank -> rank.startNs <= toNs && rank.nowNs > fromNs - PowerSample.DELAY_LIMIT_NS)
              .map(rank -> rank.process.id())
              .toList();
      samples.add(
          new PowerSample(
              ranks.get(0).process, toNs, RUN, samples.size(), members, last, readings));
    }
    streams.add(samples);
    return streams;
  }

  public Summary run() {
    return run(streams().stream().flatMap(List::stream).toList());
  }

  public static Summary run(List<Event> events) {
    Summarizer totals = new Summarizer();
    new PowerEstimator()
        .process(Flux.fromIterable(events).map(Batch::of))
        .map(Batch::of)
        .doOnNext(totals::add)
        .blockLast();
    return totals.snapshot();
  }

  /** A kernel's row by its name, or a region's by its path. */
  public static EnergyRow row(Summary summary, String name) {
    return summary.energy().rows().stream()
        .filter(row -> row.key().path().toString().equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError("no row for " + name));
  }

  public static double watts(EnergyRow row) {
    return EnergyTotals.Amount.of(row).watts();
  }
}
