package io.kymo.deployment;

import io.kymo.emitter.Collector;
import io.kymo.emitter.Job;
import io.kymo.emitter.Overflow;
import io.kymo.emitter.TimingPolicy;
import io.kymo.events.Batch;
import io.kymo.processors.Pipeline;
import io.kymo.sinks.console.ConsoleSink;
import io.kymo.sinks.kafka.KafkaSink;
import io.kymo.sinks.kafka.Outbox;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Runs a pipeline for each job of a collector, and gets its report to somebody. */
final class JobServer {
  private final Options options;
  private final boolean standing;
  private final @Nullable String configurationError;

  private JobServer(Options options, boolean standing, @Nullable String configurationError) {
    this.options = options;
    this.standing = standing;
    this.configurationError = configurationError;
  }

  static JobServer selfStarted(Options options) {
    return new JobServer(options, false, null);
  }

  static JobServer standing(Options options) {
    return new JobServer(options, true, null);
  }

  /** Stops a {@code kymo run} before its command; a job that already runs gets the defaults. */
  static JobServer misconfigured(String error) {
    return new JobServer(new Options(), false, error);
  }

  /** Returns when the collector ends. SIGTERM, SIGINT and SIGHUP make it drain and report first. */
  void serveAll(Collector collector) {
    Interruption.onSignal(collector::stop);
    collector.jobs().flatMap(this::serve, Integer.MAX_VALUE).blockLast();
  }

  private Mono<Void> serve(Job job) {
    if (job.isAbandoned()) {
      return selfStarted(new Options()).run(job); // our options are another job's
    } else if (configurationError != null && job.isWrapped()) {
      return attempt(job, () -> job.refuse(Messages.lines(List.of(configurationError))));
    }
    return run(job);
  }

  private Mono<Void> run(Job job) {
    Job.Terms terms =
        new Job.Terms(
            Objects.requireNonNullElse(options.overflow, Overflow.BLOCK),
            Objects.requireNonNullElse(options.timing, TimingPolicy.AUTO),
            options.environment,
            configurationError == null
                ? List.of()
                : List.of("The KYMO_* options were ignored: " + configurationError));
    AtomicReference<@Nullable Outbox> outbox = new AtomicReference<>();
    // Files are opened once there is a process: it shows whether the job spans nodes, and a run
    // without one leaves earlier files alone.
    return job.batches(terms)
        .switchOnFirst(
            (first, batches) ->
                first.isOnComplete()
                    ? Mono.just(job.printsReport() ? Messages.NOBODY_ATTACHED : "")
                    : report(job, batches, outbox))
        .single()
        .onErrorResume(e -> Mono.just(Messages.lines(List.of("the collector failed: " + e))))
        .flatMap(
            text ->
                attempt(
                    job, () -> new JobDelivery(job, options.kafka).deliver(text, outbox.get())));
  }

  private Mono<String> report(
      Job job, Flux<Batch> batches, AtomicReference<@Nullable Outbox> opened) {
    JobFiles files = new JobFiles(options.outputs(), job, standing);
    StringBuilder report = new StringBuilder();
    ConsoleSink console = new ConsoleSink(report::append, jobs -> mergeCommand(jobs, files));
    Pipeline pipeline = Wiring.processors(options);
    if (options.kafka.cluster.isSet()) {
      // First, so that a job whose files are complete is in the spool too.
      Outbox outbox = options.kafka.openOutbox();
      opened.set(outbox);
      pipeline = pipeline.to(KafkaSink.NAME, outbox::take);
    }
    return Wiring.withSinks(pipeline, files.sinks(), console)
        .run(batches)
        .doOnTerminate(files::release)
        .map(failures -> chooseText(job, report.toString(), files) + Messages.lines(failures));
  }

  private String chooseText(Job job, String report, JobFiles files) {
    if (standing) {
      System.err.print(report);
    }
    if (!job.printsReport() && !job.isAbandoned()) {
      return "";
    }
    List<Path> written = files.outputs.paths();
    return written.isEmpty()
        ? report
        : report
            + Messages.oneLine(
                written.stream()
                    .map(Path::toString)
                    .collect(Collectors.joining(", ", "Files: ", "")))
            + "\n";
  }

  private String mergeCommand(List<String> jobs, JobFiles files) {
    return options.kafka.cluster.isSet()
            && !files.mergeCommand(jobs).isEmpty()
            && JobFiles.areNamedAlikeOnAllNodes(jobs)
        ? "kymo report " + options.kafka.cluster.asArguments(true) + JobFiles.jobArguments(jobs)
        : files.mergeCommand(jobs);
  }

  private interface Step {
    void run() throws IOException;
  }

  /** One job's failure must not end a collector that serves others. */
  private static Mono<Void> attempt(Job job, Step step) {
    return Mono.fromRunnable(
        () -> {
          try {
            step.run();
          } catch (IOException e) {
            System.err.print(Messages.lines(List.of("job " + job.name() + ": " + e)));
          }
        });
  }
}
