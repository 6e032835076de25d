package io.kymo.processors.power;

import io.kymo.events.EnergyWindow;
import io.kymo.events.Event;
import io.kymo.events.PowerSample;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The processes that share one node's meters, and those meters' ledgers. */
final class MeteredRun {
  /** Work that waits for a sample or for another process: about 60 MB, and 10 MB per process. */
  private static final long WEIGHT_LIMIT = 4_000_000;

  private static final long WEIGHT_PER_PROCESS = 700_000;

  /** With more rows than this, a revision comes less often than each second. */
  private static final int ROWS_PER_SECOND = 500;

  private static final int REVISION_PERIOD_LIMIT = 10;

  private final String name;
  private final Map<String, Track> tracks = new HashMap<>();
  private final NavigableMap<Long, PowerSample> waiting = new TreeMap<>();
  private final Map<String, Ledger> ledgers = new LinkedHashMap<>();

  /** In the order in which samples first named them. */
  private final Set<Track> members = new LinkedHashSet<>();

  private final Gpus gpus = new Gpus();
  private long nextSequence;
  private long samplesToRevision;
  private long timeNs;
  private boolean over;

  MeteredRun(String name) {
    this.name = name;
  }

  void join(Track track) {
    tracks.put(track.process.id(), track);
  }

  void add(PowerSample sample) {
    if (sample.sequence() >= nextSequence) {
      waiting.put(sample.sequence(), sample);
    }
  }

  /** Takes each sample whose processes have all reported up to it. Returns whether it has ended. */
  boolean advance(Consumer<Event> results) {
    while (!over && !waiting.isEmpty() && (isReady(waiting.firstEntry().getValue()) || isFull())) {
      take(waiting.pollFirstEntry().getValue(), results);
    }
    if (isFull()) {
      tracks.values().forEach(track -> track.forgetBefore(Slice.indexOf(track.knownNs)));
    }
    return over;
  }

  /** For a stream that ends before the run does. */
  void finish(Consumer<Event> results) {
    while (!over && !waiting.isEmpty()) {
      take(waiting.pollFirstEntry().getValue(), results);
    }
    if (!over) {
      ledgers.values().forEach(Ledger::closeWindow);
      revise(results);
    }
  }

  private boolean isFull() {
    long weight = 100L * waiting.size();
    for (Track track : tracks.values()) {
      weight += track.weight - WEIGHT_PER_PROCESS;
    }
    return weight > WEIGHT_LIMIT;
  }

  private boolean isReady(PowerSample sample) {
    for (String id : sample.members()) {
      Track track = tracks.get(id);
      if (track == null
          || !(track.hasEnded() || (!sample.last() && track.knownNs >= sample.timeNs()))) {
        return false;
      }
    }
    return sample.sequence() == nextSequence;
  }

  private void take(PowerSample sample, Consumer<Event> results) {
    nextSequence = sample.sequence() + 1;
    Set<String> named = new HashSet<>(sample.members());
    List<Track> gone =
        members.stream().filter(track -> !named.contains(track.process.id())).toList();
    if (!gone.isEmpty()) {
      ledgers.values().forEach(Ledger::closeWindow);
      revise(results);
      gone.forEach(this::release);
    }
    sample.members().stream().map(tracks::get).filter(Objects::nonNull).forEach(members::add);
    timeNs = sample.timeNs();
    for (PowerSample.Readings readings : sample.meters()) {
      if (!ledgers.containsKey(readings.meter().name())) {
        ledgers.put(readings.meter().name(), new Ledger(readings.meter(), ledgers.size(), gpus));
        gpus.add(readings.meter());
      }
    }
    long oldestSlice =
        Slice.indexOf(timeNs) - (ledgers.isEmpty() ? Track.STRETCH_LIMIT_NS / Slice.NS : 0);
    for (PowerSample.Readings readings : sample.meters()) {
      Ledger ledger = Objects.requireNonNull(ledgers.get(readings.meter().name()));
      ledger.add(readings, members, members.size() < named.size(), timeNs, sample.last());
      oldestSlice = Math.min(oldestSlice, ledger.nextSlice());
    }
    for (Track track : members) {
      track.forgetBefore(oldestSlice);
    }
    over = sample.last();
    if (--samplesToRevision <= 0 || over) {
      revise(results);
    }
  }

  /** A process that has ended keeps its last figures, and the others share the rest. */
  private void release(Track track) {
    ledgers.values().forEach(ledger -> ledger.release(track));
    members.remove(track);
    tracks.remove(track.process.id(), track);
  }

  private void revise(Consumer<Event> results) {
    Map<Track, Statement> statements = new LinkedHashMap<>();
    members.forEach(track -> statements.put(track, new Statement()));
    ledgers.values().forEach(ledger -> ledger.revise(statements));
    long rows = 0;
    for (Map.Entry<Track, Statement> entry : statements.entrySet()) {
      Track track = entry.getKey();
      Statement statement = entry.getValue();
      long endNs = Math.max(track.startNs, Math.min(track.endNs, timeNs));
      statement.meters.addAll(gpus.unmetered(track, endNs));
      if (!statement.meters.isEmpty()) {
        results.accept(
            new EnergyWindow(
                track.process, track.startNs, endNs, name, statement.meters, statement.rows()));
      }
      rows += statement.rows().size();
    }
    samplesToRevision = Math.min(REVISION_PERIOD_LIMIT, 1 + rows / ROWS_PER_SECOND);
  }
}
