package io.kymo.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.events.Batch;
import io.kymo.events.TimingWindow;
import io.kymo.events.codec.FormatException;
import io.kymo.processors.Pipeline;
import io.kymo.sinks.console.ConsoleSink;
import io.kymo.sinks.files.FileSource;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@Command(
    name = "report",
    header = "Report on recordings, events files and summaries, merged.",
    customSynopsis = "kymo report [options] SOURCE...",
    description = {"A process that several sources hold is counted once.", Options.VARIABLES},
    footerHeading = "%nExamples:%n",
    footer = {
      "  kymo report run.kymo --filter-region solve",
      "  kymo report results/ --summary job.json"
    })
final class ReportCommand implements Callable<Integer> {
  @Mixin Options options = new Options();

  @Parameters(arity = "1..*", paramLabel = "SOURCE", description = "A file, or a folder of them.")
  List<Path> sources = List.of();

  @Option(names = "--job", paramLabel = "ID", split = ",", description = "Take only these jobs.")
  List<String> jobs = new ArrayList<>();

  @Spec @Nullable CommandSpec command;

  @Override
  public Integer call() throws IOException {
    FileSource source = new FileSource(sources);
    Outputs outputs = options.outputs();
    outputs.check(source.files());
    Options.protectFilesNamedByVariables(Objects.requireNonNull(command));
    StringBuilder report = new StringBuilder();
    Pipeline pipeline =
        Wiring.pipeline(options, outputs.sinks(false), new ConsoleSink(report::append));
    Flux<Batch> batches =
        source
            .batches()
            .filter(batch -> jobs.isEmpty() || jobs.contains(batch.process().job()))
            .doOnNext(this::requireEventsIfNeeded)
            .switchIfEmpty(Mono.error(() -> new FormatException(nothingIn(source))));
    List<String> failures;
    try (Progress unused = new Progress(source::progress)) {
      failures = pipeline.run(batches).blockOptional().orElseThrow();
    }
    PrintStream out = outputs.usesOwnDescriptor() ? System.err : System.out;
    out.write(report.toString().stripLeading().getBytes(UTF_8));
    System.err.print(Messages.lines(failures));
    return failures.isEmpty() && !out.checkError() ? 0 : Kymo.EXIT_FAILED;
  }

  private String nothingIn(FileSource source) {
    List<Path> files = source.files();
    return "no process "
        + (jobs.isEmpty() ? "" : "of job " + String.join(", ", jobs) + " ")
        + "is recorded in "
        + (files.size() == 1 ? files.get(0) : "these files");
  }

  private void requireEventsIfNeeded(Batch batch) {
    if (options.needsEvents()
        && batch.nonKernels().stream().anyMatch(TimingWindow.class::isInstance)) {
      throw new UsageException(
          "a summary holds totals only; --record, --events and the filters, or their KYMO_* variables, need a recording or an events file");
    }
  }
}
