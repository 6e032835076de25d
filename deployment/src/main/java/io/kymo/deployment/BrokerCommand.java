package io.kymo.deployment;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "broker",
    header = "Run a Kafka broker on loopback, for trying things out.",
    customSynopsis = "kymo broker [options]",
    description = {
      "Runs until stopped. It asks for no login, so every user of this machine can use it."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  kymo broker --data topics"})
final class BrokerCommand implements Callable<Integer> {
  @Option(
      names = "--port",
      paramLabel = "PORT",
      defaultValue = "9092",
      description = "Default 9092; 0 takes any free port.")
  int port;

  @Option(
      names = "--data",
      paramLabel = "FOLDER",
      description = "Keep the topics here; by default they are removed at the end.")
  @Nullable Path data;

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Set a property of the broker.")
  Map<String, String> settings = new HashMap<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (port < 0 || port > 65_535) {
      throw new UsageException("a port is a number from 0 to 65535");
    }
    try {
      Class.forName("kafka.server.KafkaRaftServer", false, getClass().getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IOException("this installation has no lib/broker", e);
    }
    CountDownLatch stop = new CountDownLatch(1);
    Interruption.onSignal(stop::countDown);
    try (LocalBroker broker = new LocalBroker(port, data, settings)) {
      System.err.println("kymo: Kafka is at localhost:" + broker.port + "; stop with Ctrl-C");
      stop.await();
    }
    return 0;
  }
}
