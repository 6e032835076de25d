package io.kymo.emitter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.emitter.RingFile.Field;
import io.kymo.events.Metadata;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessState;
import io.kymo.events.TuningAnswer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The collector's side of one member of a job: an application process, or a wrapper around one. */
final class Member {
  final Identity identity;
  private final RingFile file;

  /** Absent for a wrapper, and until the member is attached. */
  @Nullable RingReader reader;

  private boolean alive = true;
  private long lastAliveNs;
  private boolean left;
  private long leftNs;

  private Member(RingFile file, Identity identity) {
    this.file = file;
    this.identity = identity;
    lastAliveNs = Math.min(file.get(Field.HEARTBEAT_NS), System.nanoTime());
  }

  static Member open(Path path) throws IOException {
    RingFile file = RingFile.open(path);
    try {
      return new Member(file, Identity.of(file.identity()));
    } catch (NumberFormatException e) {
      file.close();
      throw new IOException(path + " has a damaged header", e);
    }
  }

  boolean isWrapper() {
    return file.get(Field.CAPACITY_WORDS) == 0;
  }

  /** Starts reading. A policy in the process's own variables stands, unless it has arguments. */
  void attach(Job.Terms terms, Timeline timeline, Map<String, BusyTime> gpus) throws IOException {
    if (isWrapper() || identity.asksForOptions()) {
      StringBuilder assignments = new StringBuilder();
      terms.environment().forEach((name, value) -> assignments.append(name + "=" + value + "\0"));
      Files.write(letter("environment"), assignments.toString().getBytes(UTF_8));
    }
    if (!isWrapper()) {
      reader = newReader(terms, timeline, gpus);
      setUnlessSet(Field.OVERFLOW, terms.overflow());
      setUnlessSet(Field.TIMING, terms.timing());
    }
    heartbeat(System.nanoTime());
    file.set(Field.READER, RingFile.READER_ATTACHED);
  }

  private RingReader newReader(Job.Terms terms, Timeline ofJob, Map<String, BusyTime> gpus) {
    long collectors = file.get(Field.COLLECTORS) + 1;
    Timeline timeline = collectors == 1 ? ofJob : ofJob.from(file.get(Field.EPOCH_SECONDS));
    file.set(Field.EPOCH_SECONDS, timeline.epochSeconds());
    file.set(Field.COLLECTORS, collectors);
    ProcessInfo process =
        new ProcessInfo(
            identity.id(),
            identity.host(),
            identity.pid(),
            identity.job(),
            identity.rank(),
            identity.ranks(),
            timeline.epochSeconds());
    long startNs = identity.startNs() + timeline.monotonicToEventNs();
    Pairer pairer = new Pairer(process, startNs, identity.command(), gpus);
    if (collectors > 1) {
      pairer.ledger.add(
          new Metadata(process, startNs, Metadata.COLLECTOR_KEY, Long.toString(collectors)));
    }
    terms.notices().forEach(text -> pairer.ledger.noticeOnce(startNs, text));
    return new RingReader(file, pairer, timeline.monotonicToEventNs(), terms.timingBudget());
  }

  private void setUnlessSet(Field field, Enum<?> policy) {
    if (file.get(field) == 0 || !identity.arguments().text().isEmpty()) {
      file.set(field, List.of(policy.getDeclaringClass().getEnumConstants()).indexOf(policy) + 1L);
    }
  }

  /**
   * Notices whether the member has left and, if asked to make that system call, whether it died.
   */
  void observe(long nowNs, boolean probe) throws IOException {
    if (probe && alive) {
      alive = file.isOwnerAlive();
      lastAliveNs = alive ? nowNs : lastAliveNs;
    }
    long state = file.get(Field.STATE); // after the probe: it may finalize and exit in between
    if (left || (state == RingFile.MEMBER_RUNNING && alive)) {
      return;
    }
    left = true;
    leftNs = nowNs;
    if (reader == null) {
      return;
    }
    if (state == RingFile.MEMBER_FINALIZED) {
      reader.endAfterBacklog(file.get(Field.END_NS), ProcessState.FINISHED, "finalized");
    } else if (state == RingFile.MEMBER_RUNNING) {
      reader.endAfterBacklog(lastAliveNs, ProcessState.ABORTED, "was killed or crashed");
    } else {
      reader.endAfterBacklog(
          file.get(Field.END_NS), ProcessState.ABORTED, "exited without Kokkos::finalize");
    }
  }

  /** Stops reading a member that is still running; it drops its further callbacks. */
  void cutOff(long nowNs) {
    file.set(Field.READER, RingFile.READER_CLOSED);
    if (reader != null) {
      reader.endAfterBacklog(nowNs, ProcessState.RUNNING, "ran on after its collector was stopped");
    }
  }

  boolean isRunning() {
    return !left;
  }

  boolean isHurried() {
    return file.get(Field.STATE) == RingFile.MEMBER_HURRIED;
  }

  boolean isDrained() {
    return reader == null || reader.hasEnded();
  }

  long leftNs() {
    return leftNs;
  }

  /** Whether it would print a report that it was sent. */
  boolean canPrint() {
    return alive && file.get(Field.GONE) == 0 && (!left || file.get(Field.DISMISSED) == 0);
  }

  /** Withheld while the reader cannot advance, so that the writers stop waiting for it. */
  void heartbeat(long timeNs) {
    if (reader == null || !reader.isStuck()) {
      file.set(Field.HEARTBEAT_NS, timeNs);
    }
  }

  void publish(TuningAnswer answer) {
    file.publish(answer);
  }

  void setSleeping() {
    file.set(Field.SLEEPING, 1);
  }

  /** A dismissed member does not wait for a report when it leaves. */
  void setDismissed(boolean dismissed) {
    file.set(Field.DISMISSED, dismissed ? 1 : 0);
  }

  void refuse() {
    file.set(Field.READER, RingFile.READER_REFUSED);
  }

  /** Adds to the letter that the member prints, as it grows, while it waits to be dismissed. */
  void tell(String text) throws IOException {
    Files.write(
        letter("report"),
        text.getBytes(UTF_8),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  private Path letter(String kind) {
    return file.path.resolveSibling(file.path.getFileName() + "." + kind);
  }

  /** Dismisses the member and frees its shared memory. */
  void close() throws IOException {
    if (file.get(Field.READER) == RingFile.READER_ATTACHED && !left) {
      file.set(Field.READER, RingFile.READER_CLOSED);
    }
    Files.deleteIfExists(letter("environment"));
    Files.deleteIfExists(file.path);
    setDismissed(true);
    file.close();
  }
}
