package io.kymo.events;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded events of every type. */
public final class Samples {
  public static final ProcessInfo PROCESS = process(3);

  private static final List<String> TEXTS = List.of("", "axpy", "\"\\\n\0", "é😀", "x".repeat(300));

  private final Random random;

  public Samples(long seed) {
    random = new Random(seed);
  }

  public static ProcessInfo process(int rank) {
    return new ProcessInfo(
        "id" + rank, "n" + rank / 2, 70L + rank, "job", rank, 512, 1_800_000_000);
  }

  public static TimingRow row(Kind kind, String name, Timing timing, long... durationsNs) {
    Durations.Recorder recorder = new Durations.Recorder();
    Arrays.stream(durationsNs).forEach(recorder::record);
    Durations durations = recorder.snapshot();
    return new TimingRow(
        new TimingRow.Key(kind, name, timing, RegionPath.ROOT), durations, durations.totalNs(), 0);
  }

  private <T> T any(List<T> values) {
    return values.get(random.nextInt(values.size()));
  }

  private long amount() {
    return random.nextLong() >>> (4 + random.nextInt(60));
  }

  private Long maybeAmount() {
    return random.nextBoolean() ? null : amount();
  }

  private Meter meter() {
    return new Meter(
        any(TEXTS),
        any(List.of(Meter.Part.values())),
        any(TEXTS),
        random.nextBoolean(),
        random.nextBoolean(),
        TEXTS,
        amount(),
        maybeAmount());
  }

  private Site site(Kind kind) {
    RegionPath path =
        RegionPath.of(Stream.generate(() -> any(TEXTS)).limit(random.nextInt(4)).toList());
    Device device =
        random.nextBoolean()
            ? null
            : random.nextBoolean()
                ? Device.fromKokkosId(random.nextInt())
                : new Device(Device.Backend.CUDA, 1, 2, 14);
    return new Site(
        PROCESS, random.nextInt(2), kind, any(TEXTS), path, device, any(List.of(Timing.values())));
  }

  /** One of each type but the windows, and some more kernels, shuffled. */
  public List<Event> facts() {
    long ns = amount() - 1000;
    String text = any(TEXTS);
    List<Event> events = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      long selfNs = amount();
      events.add(
          kind == Kind.COPY
              ? new DeepCopy(
                  site(kind),
                  ns,
                  9,
                  4,
                  false,
                  new DeepCopy.Transfer("Host", text, "Cuda", "to", amount()),
                  amount())
              : Span.of(
                  site(kind), amount(), selfNs + random.nextInt(2), selfNs, random.nextBoolean()));
    }
    Site site = site(Kind.FOR);
    IntStream.range(0, 20).forEach(i -> events.add(new Kernel(site, ns + i, i, i, false)));
    events.addAll(
        List.of(
            new Allocation(PROCESS, ns, "Host", text, random.nextLong(), amount()),
            new Deallocation(PROCESS, ns, "Host", text, random.nextLong(), amount()),
            new DualViewUse(PROCESS, ns, DualViewUse.Action.MODIFY, text, 8, random.nextBoolean()),
            new Mark(PROCESS, ns, 1, text),
            new Metadata(PROCESS, ns, "key", text),
            new Unmatched(PROCESS, ns, 2, text),
            new Gap(PROCESS, ns, amount()),
            new TuningProblem(
                PROCESS,
                ns,
                3,
                List.of(new TuningProblem.Input(text, text, random.nextBoolean() ? null : -2046)),
                List.of(new TuningProblem.Output(text, true, TEXTS, text, 2)),
                random.nextBoolean()),
            new TuningOutcome(
                PROCESS,
                ns,
                3,
                List.of(1, 65535),
                true,
                TuningOutcome.Validity.FENCED,
                TuningOutcome.Goal.MAXIMIZE,
                random.nextGaussian(),
                amount(),
                amount()),
            new TuningAnswer(PROCESS, ns, 3, List.of(1), List.of(), 4),
            new TuningDecision(
                PROCESS,
                ns,
                text,
                TuningDecision.State.TUNED,
                TuningOutcome.Goal.TIME,
                TEXTS,
                TEXTS,
                0.25,
                Double.NaN,
                amount(),
                amount()),
            new KernelSample(site, ns, amount(), amount(), 1 << random.nextInt(25)),
            new DeviceProgress(PROCESS, ns, -7, amount(), ns, List.of(new GpuUse(text, amount()))),
            new Tick(
                PROCESS,
                ns,
                amount(),
                amount(),
                text,
                List.of(
                    new OpenWork(
                        1, Kind.SCAN, text, -5, Device.fromKokkosId(2 << 24), Timing.FENCED))),
            new PowerSample(
                PROCESS,
                ns,
                text,
                amount(),
                List.of(PROCESS.id()),
                random.nextBoolean(),
                List.of(
                    new PowerSample.Readings(
                        meter(),
                        List.of(new PowerSample.Step(-1, ns, amount(), maybeAmount())),
                        text))),
            new ProcessStarted(PROCESS, ns, text),
            new ProcessEnded(PROCESS, ns, ProcessState.ABORTED, text),
            new Notice(PROCESS, ns, text),
            new Result.Plain(
                PROCESS,
                ns,
                "mine",
                Map.of("n", amount(), "more", List.of(1.5, true, Map.of("t", text))))));
    Collections.shuffle(events, random);
    return events;
  }

  public List<Event> windows() {
    TimingRow timed = row(Kind.FOR, any(TEXTS), Timing.FENCED, amount(), amount());
    List<SpaceUsage.View> views = List.of(new SpaceUsage.View(any(TEXTS), amount()));
    return List.of(
        new TimingWindow(
            PROCESS,
            0,
            amount(),
            new Counts(amount(), 2, 3, Map.of("timer", 4L), 5),
            List.of(
                timed,
                new TimingRow(
                    timed.key(),
                    timed.durations(),
                    1,
                    2,
                    amount(),
                    new Sampling(amount(), timed.durations(), amount(), amount()))),
            List.of(new OpenWork(0, Kind.REGION, "r", 1)),
            List.of(new GpuUse(any(TEXTS), amount()))),
        new MemoryWindow(
            PROCESS,
            0,
            amount(),
            List.of(new CopyRow("a", "b", Timing.HOST, 1, amount(), 3)),
            List.of(new SpaceUsage("Host", 9, 8, 7, 6, 5, views, views))),
        new EnergyWindow(
            PROCESS,
            0,
            9,
            "run",
            List.of(
                new MeterShare(
                    meter(),
                    amount(),
                    1,
                    amount(),
                    2,
                    3,
                    new Estimate(5, 4, 6),
                    maybeAmount(),
                    maybeAmount(),
                    any(TEXTS))),
            List.of(
                new EnergyRow(
                    TimingRow.Key.ofRegion(RegionPath.of(TEXTS)),
                    random.nextBoolean(),
                    amount(),
                    amount(),
                    new Estimate(amount(), 0, amount()),
                    maybeAmount(),
                    random.nextBoolean()))),
        new ResultWindow(
            PROCESS,
            0,
            9,
            "mine",
            3,
            List.of(new Result.Plain(PROCESS, 9, "mine", Map.of("text", any(TEXTS))))));
  }
}
