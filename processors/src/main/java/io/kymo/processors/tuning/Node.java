package io.kymo.processors.tuning;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Metadata;
import io.kymo.events.Notice;
import io.kymo.events.ProcessEnded;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessStarted;
import io.kymo.events.Tick;
import io.kymo.events.TuningAnswer;
import io.kymo.events.TuningDecision;
import io.kymo.events.TuningOutcome;
import io.kymo.events.TuningProblem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The job's processes on one node, which pool their trials of each problem. */
final class Node {
  private static final List<String> HARDWARE_KEYS = List.of("Default Device", "GPU architecture");

  private final Strategy strategy;
  private final Path folder;
  private final boolean searches;
  private final Map<ProcessInfo, Asker> askers = new HashMap<>();
  private final Map<List<Object>, Pool> pools = new LinkedHashMap<>();
  private final Map<List<String>, Integer> nameUses = new HashMap<>();
  private final List<Event> results = new ArrayList<>();
  private @Nullable String processorName;

  private static final class Asker {
    String command = "";
    final Map<String, String> hardware = new TreeMap<>();
    final Map<Integer, Seat> seats = new TreeMap<>();
  }

  private static final class Pool {
    final Study study;
    final SavedResults saved;
    final String command;
    final int outputsHash;
    final List<Seat> seats = new ArrayList<>();
    boolean isUnsaved;

    Pool(Study study, SavedResults saved, String command, int outputsHash) {
      this.outputsHash = outputsHash;
      this.study = study;
      this.saved = saved;
      this.command = command;
    }
  }

  /** One process's part in a pool. */
  private static final class Seat {
    final Pool pool;
    final ProcessInfo process;
    final int number;
    long requests;
    boolean isWarm;
    List<Integer> trial = List.of();

    Seat(Pool pool, TuningProblem problem) {
      this.pool = pool;
      process = problem.process();
      number = problem.number();
    }
  }

  Node(Strategy strategy, Path folder, boolean searches) {
    this.strategy = strategy;
    this.folder = folder;
    this.searches = searches;
  }

  List<Event> add(Batch batch) {
    for (Event event : batch.nonKernels()) {
      if (event instanceof TuningOutcome outcome) {
        add(outcome);
      } else if (event instanceof TuningProblem problem) {
        add(problem);
      } else if (event instanceof ProcessStarted started) {
        askerOf(event).command = started.command();
      } else if (event instanceof Metadata fact && HARDWARE_KEYS.contains(fact.key())) {
        askerOf(event).hardware.put(fact.key(), fact.value());
      } else if (event instanceof Tick) {
        askerOf(event).seats.values().forEach(seat -> save(seat, event.timeNs(), false));
      } else if (event instanceof ProcessEnded) {
        askerOf(event).seats.values().forEach(seat -> leave(seat, event.timeNs()));
        askers.remove(event.process());
      }
    }
    List<Event> made = List.copyOf(results);
    results.clear();
    return made;
  }

  private Asker askerOf(Event event) {
    return askers.computeIfAbsent(event.process(), process -> new Asker());
  }

  private void add(TuningProblem problem) {
    Asker asker = askerOf(problem);
    List<Object> key =
        List.of(
            asker.command,
            problem.name(),
            problem.outputs().stream().map(TuningProblem.Output::candidates).toList());
    Pool pool = pools.get(key);
    if (pool == null) {
      pool = open(problem, asker);
      pools.put(key, pool);
    }
    Seat seat = new Seat(pool, problem);
    pool.seats.add(seat);
    asker.seats.put(seat.number, seat);
    advance(seat, problem.timeNs(), pool.study.isSettled());
    results.add(pool.study.decision(seat.process, problem.timeNs()));
  }

  private Pool open(TuningProblem problem, Asker asker) {
    String hardware =
        String.join(
            " ",
            Stream.concat(Stream.of(processorName()), asker.hardware.values().stream()).toList());
    SavedResults saved = new SavedResults(folder, asker.command, hardware);
    int twins = nameUses.merge(List.of(asker.command, problem.name()), 1, Integer::sum);
    int outputsHash = problem.outputs().hashCode();
    Study study =
        new Study(
            problem,
            problem.name() + (twins == 1 ? "" : " #" + twins),
            strategy,
            nearestFavourite(problem, asker.command, outputsHash));
    saved
        .load(study, text -> results.add(new Notice(problem.process(), problem.timeNs(), text)))
        .ifPresent(study::resume);
    if (!searches) {
      study.freeze();
    }
    return new Pool(study, saved, asker.command, outputsHash);
  }

  private String processorName() {
    if (processorName == null) {
      try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"), ISO_8859_1)) {
        processorName =
            lines
                .filter(line -> line.startsWith("model name") || line.startsWith("CPU part"))
                .findFirst()
                .orElse("")
                .replaceFirst("[^:]*:\\s*", "");
      } catch (IOException e) {
        processorName = "";
      }
    }
    return processorName;
  }

  /** That of the problem which differs least, and only in binned inputs. */
  private @Nullable List<Integer> nearestFavourite(
      TuningProblem problem, String command, int outputsHash) {
    Study nearest = null;
    double least = Double.POSITIVE_INFINITY;
    for (Pool pool : pools.values()) {
      double distance =
          pool.outputsHash == outputsHash && pool.command.equals(command)
              ? distance(problem, pool.study.problem)
              : least;
      nearest = distance < least ? pool.study : nearest;
      least = Math.min(least, distance);
    }
    return nearest == null ? null : nearest.favourite();
  }

  private static double distance(TuningProblem a, TuningProblem b) {
    if (a.inputs().size() != b.inputs().size() || a.outputs().size() != b.outputs().size()) {
      return Double.POSITIVE_INFINITY;
    }
    double sum = 0;
    for (int i = 0; i < a.inputs().size(); i++) {
      TuningProblem.Input one = a.inputs().get(i);
      TuningProblem.Input other = b.inputs().get(i);

      sum +=
          one.bin() != null && other.bin() != null && one.name().equals(other.name())
              ? Math.abs(one.bin() - other.bin())
              : one.equals(other) ? 0 : Double.POSITIVE_INFINITY;
    }
    return sum;
  }

  private void add(TuningOutcome outcome) {
    Seat seat = askerOf(outcome).seats.get(outcome.problem());
    if (seat == null || outcome.choice().size() != seat.pool.study.problem.outputs().size()) {
      return; // asked of an earlier collector
    }
    Study study = seat.pool.study;
    boolean wasSettled = study.isSettled();
    study.add(outcome, !seat.isWarm, Math.max(0, outcome.requests() - seat.requests));
    seat.isWarm = true;
    seat.requests = outcome.requests();
    if (outcome.ofTrial()
        && outcome.validity() == TuningOutcome.Validity.DISTURBED
        && !study.isSettled()
        && !seat.trial.isEmpty()) {
      answer(seat, outcome.timeNs()); // the same trial, until what is inside it has settled
    } else if (outcome.ofTrial()
        || wasSettled != study.isSettled()
        || (outcome.waitedNs() > 0 && !wasSettled)) {
      // A wait in vain may mean that a trial's context never ended.
      advance(seat, outcome.timeNs(), wasSettled);
    }
  }

  /**
   * Gives a process its next trial, and tells the others if the search has ended or begun again.
   */
  private void advance(Seat seat, long timeNs, boolean wasSettled) {
    Pool pool = seat.pool;
    assign(seat, timeNs);
    if (pool.study.isSettled() != wasSettled) {
      for (Seat other : pool.seats) {
        if (other != seat) {
          assign(other, timeNs);
        }
      }
      pool.isUnsaved |= pool.study.isSettled();
      results.add(pool.study.decision(seat.process, timeNs));
    }
  }

  private void assign(Seat seat, long timeNs) {
    List<List<Integer>> pending = new ArrayList<>();
    for (Seat other : seat.pool.seats) {
      if (other != seat && !other.trial.isEmpty()) {
        pending.add(other.trial);
      }
    }
    seat.trial = seat.pool.study.next(pending).orElse(List.of());
    answer(seat, timeNs);
  }

  private void answer(Seat seat, long timeNs) {
    Study study = seat.pool.study;
    results.add(
        new TuningAnswer(
            seat.process,
            timeNs,
            seat.number,
            study.verdict().choice(),
            seat.trial,
            study.stride()));
  }

  private void leave(Seat seat, long timeNs) {
    seat.pool.seats.remove(seat);
    results.add(seat.pool.study.decision(seat.process, timeNs));
    save(
        seat,
        timeNs,
        seat.pool.seats.isEmpty()
            && seat.pool.study.verdict().state() == TuningDecision.State.SEARCHING);
  }

  /** An unfinished search is saved at the end, so that the next run goes on with it. */
  private void save(Seat seat, long timeNs, boolean evenUnfinished) {
    Pool pool = seat.pool;
    if (evenUnfinished || pool.isUnsaved) {
      pool.isUnsaved = false;
      try {
        pool.saved.save(pool.study);
      } catch (IOException e) {
        results.add(
            new Notice(
                seat.process,
                timeNs,
                "Tuning results cannot be saved under "
                    + folder
                    + " ("
                    + e.getClass().getSimpleName()
                    + ")."));
      }
    }
  }
}
