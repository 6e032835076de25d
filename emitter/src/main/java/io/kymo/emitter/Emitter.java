package io.kymo.emitter;

import io.kymo.events.Allocation;
import io.kymo.events.Batch;
import io.kymo.events.Deallocation;
import io.kymo.events.DeepCopy;
import io.kymo.events.Device;
import io.kymo.events.DualViewUse;
import io.kymo.events.Event;
import io.kymo.events.Kind;
import io.kymo.events.Mark;
import io.kymo.events.Metadata;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Timing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongSupplier;
import reactor.core.publisher.Flux;

/**
 * The Kokkos Tools callbacks for Java programs. They give the same events as a Kokkos process does,
 * with no native code. Any thread may call them; after {@link #close} they do nothing.
 *
 * <pre>{@code
 * try (Emitter emitter = Emitter.start("solver", Overflow.BLOCK)) {
 *   emitter.batches().subscribe(batch -> ...);
 *   long id = emitter.beginKernel(Kind.FOR, "axpy", Emitter.HOST);
 *   ...
 *   emitter.end(id);
 * }
 * }</pre>
 */
public final class Emitter implements AutoCloseable {
  /** The device of work done by the calling thread. */
  public static final Device HOST = new Device(Device.Backend.SERIAL, 0, 1);

  private static final boolean ENTRY = true;
  private static final boolean EXIT = false;

  private final ProcessInfo process;
  private final Pairer pairer;
  private final CallbackQueue queue;
  private final AtomicLong ids = new AtomicLong();
  private final Map<Long, Label> sections = new HashMap<>();
  private final AtomicBoolean subscribed = new AtomicBoolean();

  /**
   * An emitter with an identity and a clock of the caller's choice.
   *
   * @param clockNs nanoseconds since the process's epoch
   */
  public Emitter(ProcessInfo process, String command, Overflow overflow, LongSupplier clockNs) {
    this.process = process;
    pairer = new Pairer(process, clockNs.getAsLong(), command);
    queue = new CallbackQueue(pairer, overflow, clockNs);
  }

  /** An emitter for this JVM, as a job of its own. */
  public static Emitter start(String command, Overflow overflow) {
    Timeline timeline =
        Timeline.startingBefore(
            System.nanoTime(), TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()));
    String host;
    try {
      host = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException e) {
      host = "localhost";
    }
    long pid = ProcessHandle.current().pid();
    String id = UUID.randomUUID().toString();
    String job = timeline.epochSeconds() + "-" + pid;
    return new Emitter(
        new ProcessInfo(id, host, pid, job, null, null, timeline.epochSeconds()),
        command,
        overflow,
        () -> System.nanoTime() + timeline.monotonicToEventNs());
  }

  /** The events, on a thread of their own; subscribe once. Up to 65,536 wait for the subscriber. */
  public Flux<Batch> batches() {
    return Flux.defer(
        () ->
            subscribed.getAndSet(true)
                ? Flux.error(
                    new IllegalStateException("an emitter's batches can be read only once"))
                : BlockingSource.flux("kymo-emitter", queue::take).doOnCancel(queue::cancel));
  }

  /** Returns the id for {@link #end}. On an asynchronous device only the launch is timed. */
  public long beginKernel(Kind kind, String name, Device device) {
    if (!kind.isKernel()) {
      throw new IllegalArgumentException(kind + " is not a kind of kernel");
    }
    return begin(
        kind, name, device, device.backend().isSynchronous() ? Timing.HOST : Timing.LAUNCH);
  }

  /** Returns the id for {@link #end}. */
  public long beginFence(String name, Device device) {
    return begin(Kind.FENCE, name, device, Timing.HOST);
  }

  private long begin(Kind kind, String name, Device device, Timing timing) {
    long id = ids.incrementAndGet();
    queue.run(ENTRY, lane -> pairer.begin(lane, pairer.labels.of(kind, name, device, timing), id));
    return id;
  }

  /** Ends a kernel or fence, from any thread. */
  public void end(long id) {
    queue.run(EXIT, lane -> pairer.end(lane, id));
  }

  public void pushRegion(String name) {
    queue.run(ENTRY, lane -> pairer.push(lane, pairer.labels.of(Kind.REGION, name)));
  }

  public void popRegion() {
    queue.run(EXIT, pairer::pop);
  }

  /** Returns the section's id. */
  public long createSection(String name) {
    long id = ids.incrementAndGet();
    queue.run(EXIT, lane -> sections.put(id, pairer.labels.of(Kind.SECTION, name)));
    return id;
  }

  public void startSection(long id) {
    queue.run(ENTRY, lane -> pairer.sections.start(lane, id, sections.get(id)));
  }

  public void stopSection(long id) {
    queue.run(EXIT, lane -> pairer.sections.stop(lane, id));
  }

  public void destroySection(long id) {
    queue.run(
        EXIT,
        lane -> {
          sections.remove(id);
          pairer.sections.destroy(lane, id);
        });
  }

  public void beginDeepCopy(DeepCopy.Transfer transfer) {
    requireSize(transfer.bytes());
    queue.run(ENTRY, lane -> pairer.beginCopy(lane, transfer, Timing.HOST));
  }

  public void endDeepCopy() {
    queue.run(EXIT, pairer::endCopy);
  }

  public void allocate(String space, String label, long address, long bytes) {
    requireSize(bytes);
    instant(lane -> new Allocation(process, lane.nowNs, space, label, address, bytes));
  }

  public void deallocate(String space, String label, long address, long bytes) {
    requireSize(bytes);
    instant(lane -> new Deallocation(process, lane.nowNs, space, label, address, bytes));
  }

  public void useDualView(DualViewUse.Action action, String label, long address, boolean onDevice) {
    instant(lane -> new DualViewUse(process, lane.nowNs, action, label, address, onDevice));
  }

  public void mark(String name) {
    instant(lane -> new Mark(process, lane.nowNs, lane.thread, name));
  }

  public void declareMetadata(String key, String value) {
    instant(lane -> new Metadata(process, lane.nowNs, key, value));
  }

  private void instant(Function<Lane, Event> event) {
    queue.run(EXIT, lane -> pairer.ledger.add(event.apply(lane)));
  }

  private static void requireSize(long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("a size cannot be negative: " + bytes);
    }
  }

  /** Ends the stream, as {@code Kokkos::finalize} does. */
  @Override
  public void close() {
    queue.close();
  }
}
