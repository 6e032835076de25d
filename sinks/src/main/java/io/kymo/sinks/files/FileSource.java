package io.kymo.sinks.files;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.ProcessEnded;
import io.kymo.events.Span;
import io.kymo.events.Tick;
import io.kymo.events.TimingWindow;
import io.kymo.events.codec.FormatException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/**
 * Recordings, events files and summaries as one stream. A process that several of them hold is
 * taken from the one that holds most of it.
 */
public final class FileSource {
  private static final List<String> SUFFIXES = List.of(".kymo", ".jsonl", ".json");

  private final List<Path> files;
  private final long totalBytes;
  private final AtomicLong bytesRead = new AtomicLong();

  /** How much of one process a file holds. At equal amounts, events beat their summary. */
  private static final class Holding {
    static final Comparator<Holding> BY_WORTH =
        Comparator.<Holding>comparingLong(holding -> holding.received)
            .thenComparingLong(holding -> holding.spans)
            .thenComparing(holding -> holding.ended)
            .thenComparing(holding -> !holding.summarized);

    final Path file;
    long received;
    long spans;
    boolean ended;
    boolean summarized;

    Holding(Path file) {
      this.file = file;
    }

    void add(Event event) {
      if (event instanceof Span) {
        spans++;
      } else if (event instanceof Tick tick) {
        received += tick.received();
      } else if (event instanceof ProcessEnded) {
        ended = true;
      } else if (event instanceof TimingWindow window) {
        summarized = true;
        received += window.counts().received();
        window.rows().forEach(row -> spans += row.durations().count());
      }
    }
  }

  /**
   * Takes these files, and from each folder those named *.kymo, *.jsonl and *.json.
   *
   * @throws FormatException if one cannot be found
   */
  public FileSource(List<Path> sources) {
    List<Path> found = new ArrayList<>();
    long bytes = 0;
    for (Path source : sources) {
      try {
        for (Path file : Files.isDirectory(source) ? list(source) : List.of(source)) {
          found.add(file);
          bytes += Files.size(file);
        }
      } catch (IOException e) {
        throw new FormatException("cannot read " + source + ": " + OutputFile.reason(e));
      }
    }
    files = List.copyOf(found);
    totalBytes = files.size() > 1 ? 2 * bytes : bytes;
    for (Path file : files) {
      if (files.size() > 1 && !Files.isRegularFile(file)) {
        throw new FormatException("cannot merge " + file + ": it cannot be read twice");
      }
    }
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      List<Path> files =
          entries
              .filter(file -> SUFFIXES.stream().anyMatch(file.toString()::endsWith))
              .filter(file -> Files.isRegularFile(file) && !file.toFile().isHidden())
              .sorted()
              .toList();
      if (files.isEmpty()) {
        throw new IOException("it holds no " + String.join(", ", SUFFIXES) + " file");
      }
      return files;
    }
  }

  public List<Path> files() {
    return files;
  }

  /** How far reading has got, from 0 to 1. */
  public double progress() {
    return totalBytes == 0 ? 0 : Math.min(1, (double) bytesRead.get() / totalBytes);
  }

  /**
   * Reads on the subscriber's thread, on demand. Bad input ends it in a {@link FormatException}.
   */
  public Flux<Batch> batches() {
    return Flux.defer(
        () -> {
          bytesRead.set(0);
          if (files.size() == 1) {
            return read(files.get(0));
          }
          Map<String, Path> chosen = choose();
          return Flux.fromIterable(new LinkedHashSet<>(files))
              .filter(chosen::containsValue)
              .concatMap(
                  file ->
                      read(file).filter(batch -> file.equals(chosen.get(batch.process().id()))));
        });
  }

  /** The best file for each process, by id. */
  private Map<String, Path> choose() {
    Map<String, Holding> best = new HashMap<>();
    for (Path file : files) {
      Map<String, Holding> holdings = new HashMap<>();
      try (InputFile input = open(file)) {
        for (Batch batch; (batch = input.next()) != null; ) {
          Holding holding = holdings.computeIfAbsent(batch.process().id(), id -> new Holding(file));
          holding.spans += batch.kernelCount();
          batch.nonKernels().forEach(holding::add);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      holdings.forEach((id, held) -> best.merge(id, held, BinaryOperator.maxBy(Holding.BY_WORTH)));
    }
    Map<String, Path> chosen = new HashMap<>();
    best.forEach((id, holding) -> chosen.put(id, holding.file));
    return chosen;
  }

  private Flux<Batch> read(Path file) {
    return Flux.using(
        () -> open(file),
        input ->
            Flux.generate(
                sink -> {
                  Batch batch = input.next();
                  if (batch == null) {
                    sink.complete();
                  } else {
                    sink.next(batch);
                  }
                }));
  }

  private InputFile open(Path file) {
    return new InputFile(file, bytesRead::addAndGet);
  }
}
