package io.kymo.deployment;

import io.kymo.sinks.kafka.Aggregator;
import io.kymo.sinks.kafka.Cluster;
import io.kymo.sinks.kafka.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "aggregate",
    header = "Merge all nodes' summaries into one Kafka record per job.",
    customSynopsis = "kymo aggregate --kafka HOST:PORT [options]",
    description = {"Runs until stopped. More instances share the load.", Options.VARIABLES},
    footerHeading = "%nExamples:%n",
    footer = {"  kymo aggregate --kafka localhost:9092"})
final class AggregateCommand implements Callable<Integer> {
  private static final Duration NEWS_PERIOD = Duration.ofSeconds(10);

  @Mixin ClusterOptions options = new ClusterOptions();
  @Mixin ConfigOption config = new ConfigOption();

  @Option(
      names = "--keep",
      paramLabel = "TIME",
      description = "How long after its last record a job can be added to; default 3d.")
  Duration keep = Duration.ofDays(3);

  @Override
  public Integer call() throws IOException, InterruptedException {
    Cluster cluster = options.cluster();
    try (Aggregator aggregator = new Aggregator(cluster, keep)) {
      Interruption.onSignal(Thread.currentThread()::interrupt);
      System.err.printf(
          "kymo: merging %s into %s; stop with Ctrl-C%n",
          cluster.name(Topic.SUMMARIES), Aggregator.jobsTopic(cluster));
      tellProgress(aggregator);
    }
    return 0;
  }

  private static void tellProgress(Aggregator aggregator) {
    try {
      for (long told = 0; ; ) {
        aggregator.runFor(NEWS_PERIOD);
        if (aggregator.merged() + aggregator.skipped() > told) {
          told = aggregator.merged() + aggregator.skipped();
          System.err.printf(
              Locale.ROOT,
              "kymo: %,d records merged, %,d skipped as foreign or damaged%n",
              aggregator.merged(),
              aggregator.skipped());
        }
      }
    } catch (InterruptedException e) {
      // Told to stop. The flag stays clear, so that closing can wait.
    }
  }
}
