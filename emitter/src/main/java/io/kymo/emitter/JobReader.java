package io.kymo.emitter;

import io.kymo.events.Batch;
import io.kymo.events.Tick;
import io.kymo.events.TuningAnswer;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a job's rings in turn, on one thread, and sleeps when they are empty. */
final class JobReader {
  private static final long BUSY_SLEEP_NS = 100_000_000;
  private static final long IDLE_SLEEP_NS = 500_000_000;

  /** How often rings that were empty are looked at again while another keeps the reader busy. */
  private static final long ROUND_NS = 5_000_000;

  private static final long PROBE_PERIOD_NS = 100_000_000;

  /** How long a collector that is told to stop waits for the processes, which were told too. */
  private static final long STOP_PATIENCE_NS = 2_000_000_000;

  private final Job job;
  private final Function<@Nullable ToolArguments, Job.Terms> terms;
  private final Timeline timeline;
  private final Roster roster;
  private final Map<String, BusyTime> gpus = new HashMap<>();
  private final Queue<RingReader> due = new ArrayDeque<>();
  private long roundNs = System.nanoTime() - ROUND_NS;
  private long probedNs = System.nanoTime() - PROBE_PERIOD_NS;
  private long lastEventNs;
  private boolean over;

  JobReader(
      Job job,
      Function<@Nullable ToolArguments, Job.Terms> terms,
      Timeline timeline,
      Roster roster) {
    this.job = job;
    this.terms = terms;
    this.timeline = timeline;
    this.roster = roster;
  }

  /** Waits for the next batch; null once the job is over. */
  @Nullable Batch next() throws IOException {
    while (!over && !job.isClosing()) {
      publishAnswers();
      long nowNs = System.nanoTime();
      if (nowNs - roundNs >= ROUND_NS) {
        startRound(nowNs);
      }
      RingReader reader = due.poll();
      if (reader == null) {
        endRound(nowNs);
        continue;
      }
      Batch batch = reader.poll(nowNs);
      if (!reader.isCaughtUp() && !reader.hasEnded()) {
        due.add(reader);
      }
      if (batch != null) {
        lastEventNs = batch.first() instanceof Tick ? lastEventNs : nowNs;
        return batch;
      }
    }
    return null;
  }

  private void publishAnswers() {
    for (TuningAnswer answer; (answer = job.nextAnswer()) != null; ) {
      for (Member member : roster.members) {
        if (member.identity.id().equals(answer.process().id())) {
          member.publish(answer);
        }
      }
    }
  }

  private void startRound(long nowNs) throws IOException {
    roundNs = nowNs;
    for (Member member; (member = job.nextArrival()) != null; ) {
      roster.add(member);
      member.attach(
          terms.apply(member.isWrapper() ? null : member.identity.arguments()), timeline, gpus);
    }
    boolean probe = nowNs - probedNs >= PROBE_PERIOD_NS;
    for (Member member : roster.members) {
      boolean wasRunning = member.isRunning();
      member.observe(nowNs, false);
      probe |= wasRunning && !member.isRunning(); // a wrapper leaves when its process has died
    }
    probedNs = probe ? nowNs : probedNs;
    boolean cutOff = job.isStoppedFor(STOP_PATIENCE_NS);
    Set<RingReader> queued = new HashSet<>(due);
    for (Member member : roster.members) {
      member.observe(nowNs, probe);
      member.heartbeat(nowNs);
      if (cutOff && member.isRunning()) {
        member.cutOff(nowNs);
      }
      if (member.reader != null && !member.reader.hasEnded() && !queued.contains(member.reader)) {
        due.add(member.reader);
      }
    }
    roster.release(nowNs);
  }

  private void endRound(long nowNs) throws IOException {
    roster.release(nowNs);
    if (roster.isOver(nowNs) || (job.isStoppedFor(STOP_PATIENCE_NS) && roster.isDrained())) {
      over = job.seal();
    } else {
      roster.members.forEach(Member::setSleeping);
      job.sleep(nowNs - lastEventNs < Tick.PERIOD_NS ? BUSY_SLEEP_NS : IDLE_SLEEP_NS);
    }
    roundNs = System.nanoTime() - ROUND_NS;
  }
}
