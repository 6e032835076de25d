package io.kymo.emitter;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * Finds the Kokkos processes that join a mailbox in shared memory, and sorts them into jobs.
 *
 * <pre>{@code
 * Collector.standing(Collector.sharedMemory()).jobs().subscribe(job -> ...);
 * }</pre>
 */
public final class Collector {
  private static final System.Logger.Level PROBLEM = System.Logger.Level.WARNING;
  private static final long SWEEP_PERIOD_NS = 60_000_000_000L;

  private final Mailbox mailbox;
  private final WatchService watcher;
  private final Map<Path, Job> jobsByRing = new HashMap<>();
  private final Map<String, Job> admitting = new HashMap<>();
  private final Set<Job> unfinished = new HashSet<>();
  private final Set<Path> adopted = new HashSet<>();
  private final Queue<Job> unannounced = new ArrayDeque<>();
  private boolean standing;
  private boolean stopped;
  private long sweptNs = System.nanoTime() - SWEEP_PERIOD_NS;
  private @Nullable Thread watchingThread;

  private Collector(Mailbox mailbox, boolean standing) throws IOException {
    this.mailbox = mailbox;
    this.standing = standing;
    watcher = mailbox.directory.getFileSystem().newWatchService();
    mailbox.directory.register(
        watcher, StandardWatchEventKinds.ENTRY_CREATE, StandardWatchEventKinds.ENTRY_MODIFY);
  }

  /** Where the connector puts its rings: {@code KYMO_SHM}, or else {@code /dev/shm}. */
  public static Path sharedMemory() {
    String named = System.getenv("KYMO_SHM");
    return Path.of(named == null || named.isEmpty() ? "/dev/shm" : named);
  }

  /** The collector for this user's jobs that set no options of their own. It runs until stopped. */
  public static Collector standing(Path sharedMemory) throws IOException {
    return new Collector(Mailbox.takeStanding(sharedMemory), true);
  }

  /**
   * The collector that a member started for this mailbox, whose lock the process has inherited. It
   * ends with its jobs.
   */
  public static Collector startedFor(Path mailbox) throws IOException {
    return new Collector(new Mailbox(mailbox), false);
  }

  /**
   * Each job as its first member joins; subscribe once. It completes when the collector has ended
   * and every job is finished.
   */
  public Flux<Job> jobs() {
    return BlockingSource.flux("kymo-collector", this::awaitJob);
  }

  /** Ends every job soon, after reading what its rings hold, and then ends the collector. */
  public synchronized void stop() {
    standing = false;
    stopped = true;
    unfinished.forEach(Job::stop);
    nudge();
  }

  private @Nullable Job awaitJob() throws IOException {
    while (true) {
      synchronized (this) {
        if (watchingThread == null) {
          watchingThread = Thread.currentThread();
          scan();
        }
        if (!unannounced.isEmpty()) {
          return unannounced.remove();
        }
        if (!stopped && System.nanoTime() - sweptNs >= SWEEP_PERIOD_NS) {
          sweptNs = System.nanoTime();
          adopted.addAll(Sweeper.sweep(mailbox));
          scan();
          continue;
        }
        if (!standing && unfinished.isEmpty() && tryLeave()) {
          return null;
        }
        if (!unannounced.isEmpty()) {
          continue;
        }
      }
      awaitChange();
    }
  }

  private void awaitChange() throws IOException {
    WatchKey key;
    try {
      key = watcher.poll(SWEEP_PERIOD_NS, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      throw new InterruptedIOException("the collector was interrupted");
    }
    if (key == null) {
      return;
    }
    synchronized (this) {
      boolean unknown = false;
      for (WatchEvent<?> event : key.pollEvents()) {
        Job job =
            event.context() instanceof Path name
                ? jobsByRing.get(mailbox.directory.resolve(name))
                : null;
        if (job != null) {
          job.wake();
        }
        unknown |= job == null;
      }
      if (!key.reset()) {
        stop(); // the mailbox was removed, so nobody can join any more
      } else if (unknown) {
        scan();
      }
    }
  }

  /** Wakes the watching thread, as a member would. */
  private void nudge() {
    try {
      mailbox.knock();
    } catch (IOException e) {
      if (watchingThread != null) {
        watchingThread.interrupt();
      }
    }
  }

  private void scan() throws IOException {
    List<Path> rings = Files.isDirectory(mailbox.directory) ? mailbox.rings() : List.of();
    jobsByRing.keySet().retainAll(new HashSet<>(rings));
    for (Path ring : rings) {
      if (!jobsByRing.containsKey(ring)) {
        admit(ring);
      }
    }
  }

  private void admit(Path ring) throws IOException {
    boolean abandoned = adopted.remove(ring);
    Member member;
    try {
      member = Member.open(ring);
    } catch (NoSuchFileException e) {
      return;
    } catch (IOException e) {
      System.getLogger("kymo").log(PROBLEM, "ignoring a process: " + e.getMessage());
      Files.deleteIfExists(ring);
      return;
    }
    String key = Job.keyOf(member.identity);
    Job job = admitting.get(key);
    if (job == null) {
      job = new Job(this, member, abandoned, mailbox.countStart(key));
      admitting.put(key, job);
      unfinished.add(job);
      unannounced.add(job);
      if (stopped) {
        job.stop();
      }
    }
    jobsByRing.put(ring, job);
    job.admit(member);
  }

  private boolean tryLeave() throws IOException {
    try (FileLock unused = mailbox.holdDoor()) {
      scan();
      if (!unfinished.isEmpty()) {
        return false;
      }
      mailbox.remove();
    }
    mailbox.close();
    watcher.close();
    return true;
  }

  /** Admits nobody more to the job, unless somebody has joined whom it has yet to see. */
  synchronized boolean seal(Job job) throws IOException {
    scan();
    if (!unannounced.isEmpty()) {
      nudge();
    }
    if (!job.hasArrivals()) {
      stopAdmitting(job);
    }
    return !job.hasArrivals();
  }

  synchronized void stopAdmitting(Job job) {
    admitting.remove(job.key(), job);
  }

  synchronized void recordEnd(Job job, boolean moreMayCome) throws IOException {
    if (!moreMayCome && !admitting.containsKey(job.key())) {
      mailbox.forgetStarts(job.key());
    }
  }

  synchronized void forget(Job job) {
    unfinished.remove(job);
    nudge();
  }
}
