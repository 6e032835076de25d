package io.kymo.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.emitter.Job;
import io.kymo.sinks.Sink;
import io.kymo.sinks.files.OutputFile;
import io.kymo.sinks.files.SummarySink;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Names one job's files on one node, so that no node, job or step overwrites another's. */
final class JobFiles {
  /** The files of jobs in progress, which may not exist yet. */
  private static final Set<Path> CLAIMED = new HashSet<>();

  final Outputs outputs;

  /** Merges the files of all nodes; empty for a job on one node. */
  private final String mergeFiles;

  private final Outputs inCaseOfKill;

  JobFiles(Outputs asked, Job job, boolean standing) {
    Outputs base = standing ? asked.tagged(safe(job.name())) : asked;
    boolean keepEarlier = standing;
    String command = "";
    if (job.spansNodes() && !job.isAbandoned()) {
      if (base.mergeable() == null) {
        base = base.withSummary(defaultSummary(job));
        keepEarlier = true;
      }
      command =
          "kymo report " + Messages.shellPattern(String.valueOf(base.tagged("*").mergeable()));
      base = base.tagged(safe(job.host()));
    }
    Predicate<Path> mustKeep =
        keepEarlier ? Files::exists : file -> !job.isWrapped() && isOfJob(file, job);
    outputs = claim(base, job.sequel(), mustKeep);
    mergeFiles = command;
    Path checkpoint =
        outputs.mergeable() != null || job.isAbandoned() ? null : SavedReports.checkpointOf(job);
    inCaseOfKill = claim(new Outputs(checkpoint, null, null, null), 1, Files::exists);
  }

  List<Sink> sinks() {
    List<Sink> sinks = outputs.sinks(true);
    inCaseOfKill.paths().forEach(path -> sinks.add(SummarySink.inCaseOfKill(path)));
    return sinks;
  }

  /** Names the jobs too, since the pattern may match files that earlier jobs have left. */
  String mergeCommand(List<String> jobs) {
    return mergeFiles.isEmpty() || !areNamedAlikeOnAllNodes(jobs)
        ? mergeFiles
        : mergeFiles + jobArguments(jobs);
  }

  static boolean areNamedAlikeOnAllNodes(List<String> jobs) {
    return jobs.stream().noneMatch(job -> job.contains("parent-"));
  }

  static String jobArguments(List<String> jobs) {
    return " --job " + Messages.shellPattern(String.join(",", jobs));
  }

  /** Only one node prints, so without this the other nodes' figures would be lost. */
  private static Path defaultSummary(Job job) {
    Path folder = Path.of("kymo-" + safe(job.name())).toAbsolutePath();
    for (Path place : List.of(folder, Folders.state().resolve(folder.getFileName()))) {
      if (place.toFile().mkdirs() || Files.isDirectory(place)) {
        return place.resolve("summary.json");
      }
    }
    return folder.resolve("summary.json"); // its sink reports the failure
  }

  /** As when each rank runs two programs in turn. All files but CSV name their job at the start. */
  private static boolean isOfJob(Path file, Job job) {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(512), UTF_8).contains(job.name());
    } catch (IOException e) {
      return false;
    }
  }

  private static Outputs claim(Outputs base, int firstNumber, Predicate<Path> mustKeep) {
    synchronized (CLAIMED) {
      for (int number = firstNumber; ; number++) {
        Outputs numbered = number == 1 ? base : base.tagged(Integer.toString(number));
        List<Path> files = numbered.paths().stream().filter(p -> !OutputFile.isStream(p)).toList();
        if (files.stream().noneMatch(p -> CLAIMED.contains(p) || mustKeep.test(p))) {
          CLAIMED.addAll(files);
          return numbered;
        }
      }
    }
  }

  void release() {
    synchronized (CLAIMED) {
      outputs.paths().forEach(CLAIMED::remove);
      inCaseOfKill.paths().forEach(CLAIMED::remove);
    }
  }

  static String safe(String name) {
    return name.replaceAll("[^\\w.-]", "_");
  }
}
