package io.kymo.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.Tick;
import io.kymo.events.TimingWindow;
import io.kymo.events.codec.FormatException;
import io.kymo.processors.Pipeline;
import io.kymo.sinks.console.ConsoleSink;
import io.kymo.sinks.files.FileSource;
import io.kymo.sinks.kafka.Outbox;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@Command(
    name = "report",
    header = "Report on recordings, events files, summaries or a job in Kafka.",
    customSynopsis = {
      "kymo report [options] SOURCE...",
      "       kymo report --kafka HOST:PORT [--job ID] [options]"
    },
    description = {
      "A process that several sources hold is counted once. With sources, --kafka sends them there."
          + " Without, it reads a job from there, or lists the jobs.",
      Options.VARIABLES
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  kymo report run.kymo --filter-region solve",
      "  kymo report results/ --summary job.json",
      "  kymo report run.kymo --processor SlowKernels.java",
      "  kymo report --kafka localhost:9092 --job 4711 --follow"
    })
final class ReportCommand implements Callable<Integer> {
  @Mixin Options options = new Options();

  @Parameters(arity = "0..*", paramLabel = "SOURCE", description = "A file, or a folder of them.")
  List<Path> sources = List.of();

  @Option(
      names = "--job",
      paramLabel = "ID",
      split = ",",
      description = "Take only these jobs, and their steps.")
  List<String> jobs = new ArrayList<>();

  @Option(names = "--follow", description = "From Kafka: go on until the job ends.")
  boolean follow;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "From Kafka: read only what was sent in the last 90m, 12h or the like.")
  @Nullable Duration since;

  @Override
  public Integer call() throws IOException {
    System.err.print(Messages.lines(options.misspeltVariables()));
    if (!sources.isEmpty()) {
      return reportFiles();
    } else if (!options.kafka.cluster.isSet()) {
      throw new UsageException("name a SOURCE, or --kafka HOST:PORT. See kymo report --help.");
    }
    KafkaReport kafka = new KafkaReport(options.kafka, since);
    if (!jobs.isEmpty()) {
      checkOutputs(List.of());
      Flux<Batch> batches = kafka.batches(new JobNames(jobs), options.needsEvents(), follow);
      return report(batches, kafka.source::progress, null);
    } else if (follow
        || Stream.of("--record", "--events", "--processor").anyMatch(options::isTyped)
        || options.filters()
        || options.isTyped("--summary")
        || options.isTyped("--csv")) {
      throw new UsageException(
          "name the job with --job; kymo report --kafka HOST:PORT alone lists them");
    }
    return print(kafka.listJobs(), System.out) ? 0 : Kymo.EXIT_FAILED;
  }

  private int reportFiles() throws IOException {
    if (options.isTyped("--follow") || options.isTyped("--since")) {
      throw new UsageException("--follow and --since are for a job in Kafka, not for files");
    }
    FileSource source = new FileSource(sources);
    checkOutputs(source.files());
    JobNames wanted = new JobNames(jobs);
    Flux<Batch> batches =
        source
            .batches()
            .filter(batch -> wanted.test(batch.process().job()))
            .switchIfEmpty(Mono.error(() -> new FormatException(nothingIn(source))));
    // A variable that is still set from a run must not send files anywhere.
    if (!options.isTyped("--kafka")) {
      return report(batches, source::progress, null);
    }
    options.kafka.check();
    Outbox outbox = options.kafka.openOutbox();
    int status;
    try {
      status = report(batches, source::progress, outbox);
    } catch (RuntimeException e) {
      outbox.close();
      throw e;
    }
    return Math.max(
        status, Receipts.drainAndTell(outbox, options.kafka.cluster, options.kafka.spool));
  }

  private void checkOutputs(List<Path> inputs) {
    options.plugins.load();
    options.outputs().check(inputs);
    options.protectFilesNamedByVariables();
  }

  private int report(Flux<Batch> batches, DoubleSupplier progress, @Nullable Outbox outbox)
      throws IOException {
    Outputs outputs = options.outputs();
    StringBuilder report = new StringBuilder();
    Pipeline pipeline = Wiring.processors(options);
    if (outbox != null) {
      pipeline = Wiring.withOutbox(pipeline, outbox::takePaced);
    }
    boolean live = follow && sources.isEmpty();
    pipeline =
        Wiring.withSinks(pipeline, outputs.sinks(live), new ConsoleSink(report::append), options);
    AtomicLong callbacks = new AtomicLong();
    List<String> failures;
    try (Progress unused =
        live
            ? new Progress(
                () -> String.format(Locale.ROOT, "%,d callbacks so far", callbacks.get()))
            : Progress.percent("read", progress)) {
      failures =
          pipeline
              .run(batches.doOnNext(batch -> inspect(batch, callbacks)))
              .blockOptional()
              .orElseThrow();
    }
    boolean printed =
        print(
            report.toString().stripLeading(),
            outputs.usesOwnDescriptor() ? System.err : System.out);
    System.err.print(Messages.lines(failures));
    return failures.isEmpty() && printed ? 0 : Kymo.EXIT_FAILED;
  }

  private static boolean print(String text, PrintStream out) throws IOException {
    out.write(text.getBytes(UTF_8));
    return !out.checkError();
  }

  private String nothingIn(FileSource source) {
    List<Path> files = source.files();
    return "no process "
        + (jobs.isEmpty() ? "" : "of job " + String.join(", ", jobs) + " ")
        + "is recorded in "
        + (files.size() == 1 ? files.get(0) : "these files");
  }

  private void inspect(Batch batch, AtomicLong callbacks) {
    for (Event event : batch.nonKernels()) {
      if (event instanceof Tick tick) {
        callbacks.addAndGet(tick.received());
      } else if (event instanceof TimingWindow window) {
        callbacks.addAndGet(window.counts().received());
        if (options.needsEvents()) {
          throw new UsageException(
              "a summary holds totals only; --record, --events, --processor, --sink and the filters, or their KYMO_* variables, need a recording or an events file");
        }
      }
    }
  }
}
