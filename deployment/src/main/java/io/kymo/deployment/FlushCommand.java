package io.kymo.deployment;

import io.kymo.sinks.kafka.Outbox;
import io.kymo.sinks.kafka.SendOptions;
import java.nio.file.Files;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "flush",
    header = "Send what runs have left in the spool for a Kafka.",
    customSynopsis = "kymo flush --kafka HOST:PORT [options]",
    description = {
      "Sends every host's spools to the topics that they were meant for. Gives up, with status 1, when the brokers take nothing for 10 s.",
      Options.VARIABLES
    },
    footerHeading = "%nExamples:%n",
    footer = {"  kymo flush --kafka localhost:9092"})
final class FlushCommand implements Callable<Integer> {
  @Mixin ClusterOptions cluster = new ClusterOptions();
  @Mixin SpoolOptions spool = new SpoolOptions();
  @Mixin ConfigOption config = new ConfigOption();

  @Override
  public Integer call() {
    if (spool.folder != null && !Files.isDirectory(spool.folder)) {
      throw new UsageException("there is no folder " + spool.folder);
    }
    Outbox outbox = Outbox.forLeftovers(cluster.cluster(), SendOptions.spoolingIn(spool.folder()));
    return Receipts.drainAndTell(outbox, cluster, spool);
  }
}
