package io.kymo.emitter;

import io.kymo.events.Batch;
import io.kymo.events.ProcessInfo;
import io.kymo.events.TuningAnswer;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * The processes of one job on this node. Subscribe once to {@link #batches} and call {@link
 * #finish} when that ends, or call {@link #refuse}; the job's last process waits until then.
 */
public final class Job {
  /** Members wait this long for {@link #finish}, during which nothing else shows progress. */
  private static final long FINISH_ALLOWANCE_NS = 50_000_000_000L;

  /**
   * How the collector serves a job.
   *
   * @param environment the options as variables, for a {@code kymo run} to give its command
   * @param notices stated at the start of each process's events
   * @param timingBudget the share of a process's time that sampling may cost
   */
  public record Terms(
      Overflow overflow,
      TimingPolicy timing,
      Map<String, String> environment,
      List<String> notices,
      double timingBudget) {
    public static final double DEFAULT_TIMING_BUDGET = 0.01;

    public static final Terms DEFAULT =
        new Terms(Overflow.BLOCK, TimingPolicy.AUTO, Map.of(), List.of());

    public Terms(
        Overflow overflow,
        TimingPolicy timing,
        Map<String, String> environment,
        List<String> notices) {
      this(overflow, timing, environment, notices, DEFAULT_TIMING_BUDGET);
    }
  }

  private final Collector collector;
  private final Identity first;
  private final boolean wrapped;
  private final boolean abandoned;
  private final int sequel;
  private final Roster roster = new Roster();
  private final Queue<Member> arrivals = new ConcurrentLinkedQueue<>();
  private final Queue<TuningAnswer> answers = new ConcurrentLinkedQueue<>();
  private final Semaphore wakeUps = new Semaphore(0);
  private final AtomicBoolean subscribed = new AtomicBoolean();
  private volatile @Nullable Long stoppedNs;
  private volatile boolean closing;

  Job(Collector collector, Member first, boolean abandoned, int sequel) {
    this.collector = collector;
    this.first = first.identity;
    this.wrapped = first.isWrapper();
    this.abandoned = abandoned;
    this.sequel = sequel;
  }

  /** The job's name, as its launcher or first process gave it. */
  public String name() {
    return first.job();
  }

  public String host() {
    return first.host();
  }

  /** Whether it was started by a {@code kymo run} on this node, which waits to be answered. */
  public boolean isWrapped() {
    return wrapped;
  }

  /** Whether these are the leftovers of another collector's job, which died with it. */
  public boolean isAbandoned() {
    return abandoned;
  }

  /** 1, or higher if this node has served parts of the job before and must keep their files. */
  public int sequel() {
    return sequel;
  }

  /** Whether other nodes may have collectors for this job. Known once the first batch has come. */
  public boolean spansNodes() {
    return roster.spansNodes();
  }

  /** Whether this is the one node that prints for the job. Known once the batches have ended. */
  public boolean printsReport() {
    return roster.printsReport();
  }

  /**
   * The events of all the job's processes here, on a thread of the job's own. The rings are read
   * only on demand, so a slow subscriber makes the application wait or drop.
   */
  public Flux<Batch> batches(Terms terms) {
    return batches(arguments -> terms);
  }

  /** Likewise, with terms for each process by its arguments. Null stands for a {@code kymo run}. */
  public Flux<Batch> batches(Function<@Nullable ToolArguments, Terms> terms) {
    return Flux.defer(
        () -> {
          JobReader reader = newReader(terms);
          return BlockingSource.flux("kymo-job", () -> read(reader));
        });
  }

  /** Holds the monitor, so that the rings are not unmapped under a reader that was cancelled. */
  private synchronized @Nullable Batch read(JobReader reader) throws IOException {
    return closing ? null : reader.next();
  }

  private JobReader newReader(Function<@Nullable ToolArguments, Terms> terms) {
    if (subscribed.getAndSet(true)) {
      throw new IllegalStateException("a job's batches can be read only once");
    }
    return new JobReader(this, terms, timeline(), roster);
  }

  /** Has the answer's process told this when it next asks. Any thread may call it. */
  public void answer(TuningAnswer answer) {
    answers.add(answer);
    wake();
  }

  @Nullable TuningAnswer nextAnswer() {
    return answers.poll();
  }

  private Timeline timeline() {
    return Timeline.startingBefore(first.startNs(), first.startUnixNs());
  }

  /** What to add to {@link System#nanoTime} for the time of this process's events. */
  public long monotonicToEventNs(ProcessInfo process) {
    return timeline().from(process.epochSeconds()).monotonicToEventNs();
  }

  /**
   * Lets the job's members go, and has one of them print the report on its stderr.
   *
   * @return whether it will surely be seen; if not, keep it elsewhere too
   */
  public boolean finish(String report) throws IOException {
    closing = true;
    wake();
    return handOver(report);
  }

  private synchronized boolean handOver(String report) throws IOException {
    try {
      return tell(report);
    } finally {
      close();
    }
  }

  /**
   * Has a member print this on its stderr now, and lets the others go. That one waits for {@link
   * #finish}. Call it only once the batches have ended.
   *
   * @return whether it will surely be seen
   */
  public synchronized boolean tell(String text) throws IOException {
    admitStragglers();
    for (Member member : roster.members) {
      member.observe(System.nanoTime(), true);
    }
    extendAllowance();
    Member printer = roster.printer();
    if (printer != null && !text.isEmpty()) {
      printer.tell(text);
    }
    roster.keepOnly(printer);
    return printer != null && !printer.isRunning() && stoppedNs == null;
  }

  /** Whether the collector has been told to stop, and so will soon be killed. */
  public boolean isStopped() {
    return stoppedNs != null;
  }

  /** Whether a {@code kymo run} has been signalled to end. Call it once the batches have ended. */
  public synchronized boolean isHurried() {
    return roster.members.stream().anyMatch(Member::isHurried);
  }

  /** Makes each wrapper print the message and exit with status 2 without running its command. */
  public synchronized void refuse(String message) throws IOException {
    try {
      admitStragglers();
      for (Member member : roster.members) {
        member.tell(message);
        member.refuse();
      }
    } finally {
      close();
    }
  }

  private void admitStragglers() {
    collector.stopAdmitting(this);
    for (Member member; (member = arrivals.poll()) != null; ) {
      roster.add(member);
    }
  }

  private void close() throws IOException {
    try {
      boolean moreMayCome = roster.isRemote() || roster.lacksRanks() || stoppedNs != null;
      collector.recordEnd(this, moreMayCome && !abandoned);
      roster.keepOnly(null);
    } finally {
      roster.members.clear();
      collector.forget(this);
    }
  }

  boolean isClosing() {
    return closing;
  }

  String key() {
    return keyOf(first);
  }

  static String keyOf(Identity identity) {
    return identity.group() + "-" + Integer.toHexString(identity.host().hashCode());
  }

  void admit(Member member) {
    arrivals.add(member);
    wake();
  }

  @Nullable Member nextArrival() {
    return arrivals.poll();
  }

  boolean hasArrivals() {
    return !arrivals.isEmpty();
  }

  /** Closes the job to newcomers, unless one has just come. */
  boolean seal() throws IOException {
    boolean sealed = collector.seal(this);
    if (sealed) {
      extendAllowance();
    }
    return sealed;
  }

  private void extendAllowance() {
    roster.members.forEach(member -> member.heartbeat(System.nanoTime() + FINISH_ALLOWANCE_NS));
  }

  void wake() {
    wakeUps.release();
  }

  void sleep(long limitNs) throws IOException {
    try {
      if (wakeUps.tryAcquire(limitNs, TimeUnit.NANOSECONDS)) {
        wakeUps.drainPermits();
      }
    } catch (InterruptedException e) {
      throw new InterruptedIOException("the job's reader was interrupted");
    }
  }

  void stop() {
    if (stoppedNs == null) {
      stoppedNs = System.nanoTime();
    }
    wake();
  }

  boolean isStoppedFor(long ns) {
    Long since = stoppedNs;
    return since != null && System.nanoTime() - since > ns;
  }
}
