package io.kymo.events;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive events of one process; immutable. The stream moves in batches because a Reactor
 * operator per event would cost more than the event; {@code flatMapIterable(Batch::events)} undoes
 * them. A {@link ProcessStarted} is always first in its batch; otherwise, where one batch ends has
 * no meaning.
 *
 * <p>Kernels, which are nearly all events, are held as columns and become objects only on request.
 * A subscriber that must be cheap reads {@link #kernel} and {@link #nonKernels} instead of {@link
 * #events}.
 */
public final class Batch {
  private static final long[] NONE = new long[0];

  private final ProcessInfo process;
  private final List<Event> nonKernels;
  private final int[] kernelsBefore;
  private final Site[] sites;

  /** Each kernel's start, then its duration. */
  private final long[] times;

  /** {@code (duration - self) << 1 | incomplete}; 0 past its end, and usually empty. */
  private final long[] unusual;

  private volatile @Nullable List<Event> events;

  private Batch(Builder from) {
    process = from.process;
    nonKernels = List.copyOf(from.nonKernels);
    kernelsBefore = Arrays.copyOf(from.kernelsBefore, nonKernels.size());
    sites = Arrays.copyOf(from.sites, from.kernels);
    times = Arrays.copyOf(from.times, 2 * from.kernels);
    unusual = from.unusual;
  }

  private Batch(Batch from, List<Event> nonKernels, int[] kernelsBefore) {
    this.process = from.process;
    this.nonKernels = nonKernels;
    this.kernelsBefore = kernelsBefore;
    this.sites = from.sites;
    this.times = from.times;
    this.unusual = from.unusual;
  }

  public static Batch of(ProcessInfo process, List<? extends Event> events) {
    Builder builder = new Builder(process);
    events.forEach(builder::add);
    return builder.build();
  }

  public static Batch of(Event event) {
    return of(event.process(), List.of(event));
  }

  public ProcessInfo process() {
    return process;
  }

  public int size() {
    return sites.length + nonKernels.size();
  }

  /** Every event, in order. */
  public List<Event> events() {
    List<Event> all = events;
    if (all == null) {
      List<Event> made = new ArrayList<>(size());
      forEach(made::add);
      all = Collections.unmodifiableList(made);
      events = all;
    }
    return all;
  }

  /** Visits every event in order, without keeping the list that {@link #events} makes. */
  public void forEach(Consumer<Event> action) {
    int kernel = 0;
    for (int i = 0; i <= nonKernels.size(); i++) {
      for (int end = kernelsBefore(i); kernel < end; kernel++) {
        action.accept(kernel(kernel));
      }
      if (i < nonKernels.size()) {
        action.accept(nonKernels.get(i));
      }
    }
  }

  /** The first event; the batch must not be empty. */
  public Event first() {
    return kernelsBefore(0) > 0 ? kernel(0) : nonKernels.get(0);
  }

  public int kernelCount() {
    return sites.length;
  }

  /** One of the batch's kernels. The JIT allocates nothing if the caller does not keep it. */
  public Kernel kernel(int index) {
    long durationNs = times[2 * index + 1];
    long extra = index < unusual.length ? unusual[index] : 0;
    return new Kernel(
        sites[index], times[2 * index], durationNs, durationNs - (extra >> 1), (extra & 1) != 0);
  }

  /** The kernels that pass. It is the cheapest way to look at each: the others never exist. */
  public List<Kernel> kernels(Predicate<? super Kernel> keep) {
    return KernelScan.Copies.scan(this, keep);
  }

  /** The events of one type, in order. For a type that no kernel has, kernels cost nothing. */
  public <E> List<E> ofType(Class<E> type) {
    List<E> found = new ArrayList<>();
    for (Event event : type.isAssignableFrom(Kernel.class) ? events() : nonKernels) {
      if (type.isInstance(event)) {
        found.add(type.cast(event));
      }
    }
    return found;
  }

  /** The events from one position up to another. */
  public Batch slice(int from, int to) {
    Objects.checkFromToIndex(from, to, size());
    return to - from == size() ? this : of(process, events().subList(from, to));
  }

  /** The other events, in order. */
  public List<Event> nonKernels() {
    return nonKernels;
  }

  /** How many kernels come before this one of {@link #nonKernels}; past the last, all of them. */
  public int kernelsBefore(int nonKernelIndex) {
    return nonKernelIndex < kernelsBefore.length ? kernelsBefore[nonKernelIndex] : sites.length;
  }

  /** The batch with only the events that pass. */
  public Batch filter(Predicate<? super Event> keep) {
    Builder kept = new Builder(process);
    forEach(
        event -> {
          if (keep.test(event)) {
            kept.add(event);
          }
        });
    return kept.size() == size() ? this : kept.build();
  }

  /** The batch less its windows; quick if it has none. */
  public Batch withoutWindows() {
    for (Event event : nonKernels) {
      if (event instanceof Window) {
        return filter(kept -> !(kept instanceof Window));
      }
    }
    return this;
  }

  /** The batch with one more event, not a kernel, just after so many of its {@link #nonKernels}. */
  public Batch insert(int nonKernelIndex, Event event) {
    List<Event> more = new ArrayList<>(nonKernels);
    more.add(nonKernelIndex, event);
    int[] before = new int[more.size()];
    for (int i = 0; i < before.length; i++) {
      before[i] = i < nonKernelIndex ? kernelsBefore[i] : i == 0 ? 0 : kernelsBefore[i - 1];
    }
    return new Batch(this, List.copyOf(more), before);
  }

  /** The batch with each event but the kernels replaced by what the function makes of it. */
  public Batch mapNonKernels(UnaryOperator<Event> replace) {
    return new Batch(this, nonKernels.stream().map(replace).toList(), kernelsBefore);
  }

  @Override
  public String toString() {
    return events().toString();
  }

  /** Makes one batch after another, on one thread. */
  public static final class Builder {
    private final ProcessInfo process;
    private final List<Event> nonKernels = new ArrayList<>();
    private int[] kernelsBefore = new int[4];
    private Site[] sites = new Site[4];
    private long[] times = new long[8];
    private long[] unusual = NONE;
    private int kernels;

    public Builder(ProcessInfo process) {
      this.process = process;
    }

    public int size() {
      return kernels + nonKernels.size();
    }

    public void add(Event event) {
      if (event instanceof Kernel kernel) {
        addKernel(kernel.site(), kernel.timeNs(), kernel.durationNs());
        if (kernel.selfNs() != kernel.durationNs() || kernel.incomplete()) {
          unusual = unusual.length >= kernels ? unusual : Arrays.copyOf(unusual, sites.length);
          unusual[kernels - 1] =
              ((kernel.durationNs() - kernel.selfNs()) << 1) | (kernel.incomplete() ? 1 : 0);
        }
        return;
      }
      if (nonKernels.size() == kernelsBefore.length) {
        kernelsBefore = Arrays.copyOf(kernelsBefore, 2 * kernelsBefore.length);
      }
      kernelsBefore[nonKernels.size()] = kernels;
      nonKernels.add(event);
    }

    /** Adds a complete kernel with nothing inside it. */
    public void addKernel(Site site, long timeNs, long durationNs) {
      if (kernels == sites.length) {
        sites = Arrays.copyOf(sites, 2 * kernels);
        times = Arrays.copyOf(times, 4 * kernels);
      }
      sites[kernels] = site;
      times[2 * kernels] = timeNs;
      times[2 * kernels + 1] = durationNs;
      kernels++;
    }

    /** The events added since the last call. */
    public Batch build() {
      Batch batch = new Batch(this);
      nonKernels.clear();
      unusual = NONE;
      kernels = 0;
      return batch;
    }
  }
}
