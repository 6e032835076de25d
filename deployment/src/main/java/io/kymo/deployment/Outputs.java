package io.kymo.deployment;

import io.kymo.sinks.Sink;
import io.kymo.sinks.files.CsvSink;
import io.kymo.sinks.files.EventsSink;
import io.kymo.sinks.files.OutputFile;
import io.kymo.sinks.files.RecordingSink;
import io.kymo.sinks.files.SummarySink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The files that one run writes. */
record Outputs(
    @Nullable Path summary, @Nullable Path record, @Nullable Path events, @Nullable Path csv) {

  List<Path> paths() {
    List<Path> paths = new ArrayList<>();
    for (Path path : Arrays.asList(summary, record, events, csv)) {
      if (path != null) {
        paths.add(path);
      }
    }
    return paths;
  }

  boolean usesOwnDescriptor() {
    return paths().stream().anyMatch(OutputFile::isOwnDescriptor);
  }

  /** Refuses, before any work is done, what could not be written or would destroy another file. */
  void check(List<Path> inputs) {
    List<Path> earlier = new ArrayList<>();
    for (Path path : paths()) {
      Path folder = path.toAbsolutePath().getParent();
      if (folder == null || Files.isDirectory(path)) {
        throw cannotWrite(path, "it is a folder");
      } else if (OutputFile.isStream(path)) {
        continue;
      } else if (!Files.isDirectory(folder)) {
        throw cannotWrite(path, "there is no folder " + folder);
      } else if (!Files.isWritable(folder) || (Files.exists(path) && !Files.isWritable(path))) {
        throw cannotWrite(path, "permission denied");
      } else if (inputs.stream().anyMatch(input -> isSame(input, path))) {
        throw cannotWrite(path, "it is one of the sources");
      } else if (earlier.stream().anyMatch(other -> isSame(other, path))) {
        throw cannotWrite(path, "two options name it");
      }
      earlier.add(path);
    }
  }

  private static UsageException cannotWrite(Path path, String reason) {
    return new UsageException("cannot write " + path + ": " + reason);
  }

  private static boolean isSame(Path a, Path b) {
    try {
      return Files.isSameFile(a.toAbsolutePath().normalize(), b.toAbsolutePath().normalize());
    } catch (IOException e) {
      return false; // one does not exist yet, and their names differ
    }
  }

  /** With a part before each file's extension: s.json becomes s.node7.json. */
  Outputs tagged(String tag) {
    return new Outputs(
        tagged(summary, tag), tagged(record, tag), tagged(events, tag), tagged(csv, tag));
  }

  private static @Nullable Path tagged(@Nullable Path path, String tag) {
    if (path == null || OutputFile.isStream(path)) {
      return path;
    }
    String name = String.valueOf(path.getFileName());
    int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
    return path.resolveSibling(name.substring(0, dot) + "." + tag + name.substring(dot));
  }

  Outputs withSummary(Path path) {
    return new Outputs(path, record, events, csv);
  }

  /** The file to merge with other nodes', if any can be read back. */
  @Nullable Path mergeable() {
    return summary != null ? summary : record != null ? record : events;
  }

  /** A live run's files must survive a kill; a report's must not replace good ones half-written. */
  List<Sink> sinks(boolean live) {
    Function<Path, OutputFile> file = live ? OutputFile::growing : OutputFile::whole;
    List<Sink> sinks = new ArrayList<>();
    if (record != null) {
      sinks.add(new RecordingSink(file.apply(record)));
    }
    if (events != null) {
      sinks.add(new EventsSink(file.apply(events)));
    }
    if (summary != null) {
      sinks.add(live ? SummarySink.withCheckpoints(summary) : SummarySink.atEnd(summary));
    }
    if (csv != null) {
      sinks.add(new CsvSink(csv));
    }
    return sinks;
  }
}
