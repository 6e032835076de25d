package io.kymo.deployment;

import io.kymo.deployment.config.ConfigException;
import io.kymo.emitter.Collector;
import io.kymo.emitter.Job;
import io.kymo.events.Batch;
import io.kymo.processors.Pipeline;
import io.kymo.processors.power.meters.Meters;
import io.kymo.processors.power.meters.Sampler;
import io.kymo.sinks.console.ConsoleSink;
import io.kymo.sinks.kafka.Outbox;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ParameterException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Runs a pipeline for each job of a collector, and gets its report to somebody. */
final class JobServer {

  /** With its jobs let go, only Kafka's drain may remain. A collector must not stay for ever. */
  private static final Duration AFTER_LAST_JOB = Duration.ofSeconds(60);

  private final Options options;
  private final boolean standing;

  /** Stops a {@code kymo run} before its command; empty if nothing does. */
  private final String refusal;

  /** Told to a job that runs already. */
  private final List<String> mistakes;

  private final Map<Meters.Search, Sampler> samplers = new ConcurrentHashMap<>();

  private JobServer(Options options, boolean standing, String refusal, List<String> mistakes) {
    this.options = options;
    this.standing = standing;
    this.refusal = refusal;
    this.mistakes = mistakes;
  }

  /** With the flags of {@code kymo run}, if it has any, and the variables. */
  static JobServer selfStarted(List<String> arguments) {
    Options options;
    try {
      options = Options.parse(arguments, System.getenv());
      options.checkForCollector();
    } catch (ParameterException e) {
      return misconfigured(OptionParser.explain(e));
    } catch (UsageException | ConfigException e) {
      return misconfigured(String.valueOf(e.getMessage()));
    }
    List<String> mistakes = new ArrayList<>(options.misspeltVariables());
    Optional<ConfigException> refusal =
        options.plugins.loadOrDoWithout(mistakes).or(options.plugins::missingTool);
    return new JobServer(options, false, refusal.map(Messages::block).orElse(""), mistakes);
  }

  private static JobServer misconfigured(String error) {
    return new JobServer(
        new Options(),
        false,
        Messages.lines(List.of(error)),
        List.of("The KYMO_* options were ignored: " + error));
  }

  static JobServer standing(Options options) {
    return new JobServer(options, true, "", List.of());
  }

  /** Returns when the collector ends. SIGTERM, SIGINT and SIGHUP make it drain and report first. */
  void serveAll(Collector collector) {
    Interruption.onSignal(collector::stop);
    Sinks.Empty<Void> left = Sinks.empty();
    collector
        .jobs()
        .doOnComplete(left::tryEmitEmpty)
        .flatMap(this::serve, Integer.MAX_VALUE)
        .takeUntilOther(left.asMono().then(Mono.delay(AFTER_LAST_JOB)))
        .blockLast();
  }

  private Mono<Void> serve(Job job) {
    if (job.isAbandoned()) {
      // Our options are another job's.
      return new JobServer(new Options(), false, "", List.of()).run(job);
    } else if (!refusal.isEmpty() && job.isWrapped()) {
      return attempt(job, () -> job.refuse(refusal));
    }
    return run(job);
  }

  private Mono<Void> run(Job job) {
    JobOptions chosen = new JobOptions(options, standing, mistakes);
    AtomicReference<@Nullable Outbox> outbox = new AtomicReference<>();
    JobMeters meters =
        new JobMeters(job, search -> samplers.computeIfAbsent(search, Sampler::new), options.power);
    // Files are opened once there is a process: it shows whether the job spans nodes, and a run
    // without one leaves earlier files alone.
    return job.batches(chosen::termsFor)
        .switchOnFirst(
            (first, batches) ->
                first.isOnComplete()
                    ? Mono.just(job.printsReport() ? Messages.NOBODY_ATTACHED : "")
                    : report(job, chosen.get(), meters.attach(batches, chosen.get().power), outbox))
        .single()
        .doOnTerminate(meters::close)
        .onErrorResume(e -> Mono.just(Messages.lines(List.of("the collector failed: " + e))))
        .flatMap(
            text ->
                attempt(
                    job,
                    () -> new JobDelivery(job, chosen.get().kafka).deliver(text, outbox.get())));
  }

  private Mono<String> report(
      Job job, Options options, Flux<Batch> batches, AtomicReference<@Nullable Outbox> opened) {
    JobFiles files = new JobFiles(options.outputs(), job, standing);
    StringBuilder report = new StringBuilder();
    ConsoleSink console =
        new ConsoleSink(report::append, jobs -> mergeCommand(jobs, options, files));
    Pipeline pipeline = Wiring.processors(options, JobTuning.processors(job, options.tune));
    if (options.kafka.cluster.isSet()) {
      // First, so that a job whose files are complete is in the spool too.
      Outbox outbox = options.kafka.openOutbox();
      opened.set(outbox);
      pipeline = Wiring.withOutbox(pipeline, outbox::take);
    }
    return Wiring.withSinks(pipeline, files.sinks(), console, options)
        .whileCatchingUp(news(job))
        .run(batches)
        .doOnTerminate(files::release)
        .map(
            failures ->
                chooseText(job, report + Printouts.take(), files) + Messages.lines(failures));
  }

  /** A {@code kymo run} waits for a processor that is behind, as long as it hears why. */
  private static Predicate<String> news(Job job) {
    AtomicInteger seconds = new AtomicInteger();
    return name -> {
      int waited = seconds.incrementAndGet();
      if (job.isWrapped()) {
        boolean due = job.printsReport() && waited > 1 && Integer.bitCount(waited) == 1;
        String text = due ? Messages.lines(List.of("waiting for " + name + " to catch up")) : "";
        attempt(job, () -> job.tell(text)).subscribe();
      }
      return !job.isStopped() && !job.isHurried();
    };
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

  private static String mergeCommand(List<String> jobs, Options options, JobFiles files) {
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
