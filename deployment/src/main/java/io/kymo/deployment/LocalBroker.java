package io.kymo.deployment;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.metadata.storage.Formatter;
import org.jspecify.annotations.Nullable;

/** Apache Kafka in this process: one node that is its own controller, on loopback. */
final class LocalBroker implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  private static final String CONTROLLER = "CONTROLLER";

  final int port;
  private final Path folder;
  private final boolean temporary;
  private final KafkaRaftServer server;

  /** Returns once it serves. Of the settings, {@code listeners} adds to its own. */
  LocalBroker(int wantedPort, @Nullable Path data, Map<String, String> settings)
      throws IOException {
    try {
      port = freePort(wantedPort);
    } catch (IOException e) {
      throw new IOException("cannot listen on port " + wantedPort + ": " + e.getMessage(), e);
    }
    temporary = data == null;
    folder =
        data == null
            ? Files.createTempDirectory("kymo-broker")
            : Files.createDirectories(data).toAbsolutePath();
    try {
      KafkaConfig config = KafkaConfig.fromProps(properties(port, folder, settings));
      format(folder);
      server = new KafkaRaftServer(config, Time.SYSTEM);
      server.startup();
    } catch (Exception e) {
      throw new IOException("the broker does not start: " + e.getMessage(), e);
    }
  }

  private static int freePort(int wanted) throws IOException {
    try (ServerSocket socket = new ServerSocket(wanted, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  static Properties properties(int port, Path folder, Map<String, String> settings)
      throws IOException {
    String controller = LOOPBACK + ":" + freePort(0);
    Properties properties = new Properties();
    properties.put("process.roles", "broker,controller");
    properties.put("node.id", "1");
    properties.put("log.dirs", folder.toString());
    properties.put("controller.listener.names", CONTROLLER);
    properties.put("controller.quorum.voters", "1@" + controller);
    properties.put(
        "listener.security.protocol.map",
        "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL");
    properties.put("offsets.topic.replication.factor", "1");
    properties.put("offsets.topic.num.partitions", "1");
    properties.put("transaction.state.log.replication.factor", "1");
    properties.put("transaction.state.log.min.isr", "1");
    properties.put("share.coordinator.state.topic.replication.factor", "1");
    properties.put("share.coordinator.state.topic.min.isr", "1");
    properties.put("group.initial.rebalance.delay.ms", "0");
    // A broker that is started again after a kill waits until its last session has expired.
    properties.put("broker.heartbeat.interval.ms", "500");
    properties.put("broker.session.timeout.ms", "3000");
    properties.putAll(settings);
    properties.merge(
        "listeners",
        "PLAINTEXT://" + LOOPBACK + ":" + port + "," + CONTROLLER + "://" + controller,
        (more, own) -> own + "," + more);
    return properties;
  }

  private static void format(Path folder) throws Exception {
    if (Files.exists(folder.resolve("meta.properties"))) {
      return;
    } else if (Objects.requireNonNullElse(folder.toFile().list(), new String[0]).length > 0) {
      throw new IOException(folder + " is neither empty nor a broker's folder");
    }
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
        .setNodeId(1)
        .setClusterId(Uuid.randomUuid().toString())
        .setControllerListenerName(CONTROLLER)
        .addDirectory(folder.toString())
        .setMetadataLogDirectory(folder.toString())
        .run();
  }

  @Override
  public void close() throws IOException {
    server.shutdown();
    server.awaitShutdown();
    if (temporary) {
      Utils.delete(folder.toFile());
    }
  }
}
