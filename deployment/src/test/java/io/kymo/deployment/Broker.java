package io.kymo.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.utility.MountableFile;

/**
 * One real Kafka for all tests, on loopback: Apache's image where there is Docker, and otherwise
 * {@code kymo broker}. Its second port wants TLS and a login; alice may do anything, bob nothing.
 */
final class Broker implements BeforeEachCallback {
  static final String STORE_PASSWORD = "st0re-s3cret";
  static final String LOGIN_PASSWORD = "l0gin-s3cret";
  static final Broker SHARED = new Broker();

  private interface Host {
    void start() throws IOException;

    void kill();
  }

  final Path keyStore;
  private final Path folder;
  private final int port = freePort();
  private final int loginPort = freePort();
  private final Host host;
  private boolean running;

  private Broker() {
    try {
      folder = Files.createTempDirectory(Path.of("target"), "broker").toAbsolutePath();
      keyStore = folder.resolve("keys.p12");
      makeKeys();
      boolean docker = DockerClientFactory.instance().isDockerAvailable();
      System.out.println("Kafka runs " + (docker ? "on Testcontainers" : "as kymo broker"));
      host = docker ? new InDocker() : new AsProcess();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::remove));
  }

  private static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void makeKeys() throws IOException {
    String options = "-genkeypair -keyalg EC -dname CN=broker -ext san=ip:127.0.0.1 -storepass ";
    List<String> command =
        new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
    command.addAll(List.of((options + STORE_PASSWORD + " -keystore keys.p12").split(" ")));
    assertThat(
            new ProcessBuilder(command)
                .directory(folder.toFile())
                .start()
                .onExit()
                .join()
                .exitValue())
        .isZero();
  }

  private Map<String, String> settings() {
    return Map.of(
        "listeners",
        "SASL_SSL://" + loginAddress(),
        "ssl.keystore.location",
        keyStore.toString(),
        "ssl.keystore.password",
        STORE_PASSWORD,
        "sasl.enabled.mechanisms",
        "PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config",
        "org.apache.kafka.common.security.plain.PlainLoginModule required user_alice=\"%1$s\" user_bob=\"%1$s\";"
            .formatted(LOGIN_PASSWORD),
        "authorizer.class.name",
        "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users",
        "User:ANONYMOUS;User:alice",
        "auto.create.topics.enable",
        "false");
  }

  String address() {
    return "127.0.0.1:" + port;
  }

  String loginAddress() {
    return "127.0.0.1:" + loginPort;
  }

  <T> T ask(Function<Admin, KafkaFuture<T>> request) {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", address()))) {
      return request.apply(admin).toCompletionStage().toCompletableFuture().join();
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    start();
  }

  /** Returns once it answers, with the topics that it had. */
  void start() throws IOException {
    if (!running) {
      host.start();
      running = true;
      ask(admin -> admin.listTopics().names());
    }
  }

  /** With SIGKILL. */
  void kill() {
    if (running) {
      host.kill();
      running = false;
    }
  }

  private void remove() {
    kill();
    try {
      Utils.delete(folder.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class AsProcess implements Host {
    private Process process;

    @Override
    public void start() throws IOException {
      List<String> command =
          new ArrayList<>(List.of(Sandbox.KYMO, "broker", "--data=topics", "--port=" + port));
      settings().forEach((key, value) -> command.add("--set=" + key + "=" + value));
      process =
          new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
      assertThat(
              process
                  .inputReader(UTF_8)
                  .lines()
                  .filter(line -> line.startsWith("kymo:"))
                  .findFirst())
          .get()
          .asString()
          .contains("Kafka is at");
    }

    @Override
    public void kill() {
      process.destroyForcibly().onExit().join();
    }
  }

  private final class InDocker implements Host {
    private final GenericContainer<?> container =
        new GenericContainer<>("apache/kafka:" + System.getProperty("kafka.version"));

    InDocker() throws IOException {
      container.setNetworkMode("host");
      container.withCopyFileToContainer(
          MountableFile.forHostPath(keyStore, 0b100_100_100), keyStore.toString());
      LocalBroker.properties(port, Path.of("/tmp/topics"), settings())
          .forEach((key, value) -> container.addEnv(variableOf(key.toString()), value.toString()));
    }

    private static String variableOf(String key) {
      return "KAFKA_" + key.replace("_", "__").replace('.', '_').toUpperCase(Locale.ROOT);
    }

    @Override
    public void start() {
      if (container.getContainerId() == null) {
        container.start();
      } else {
        container.getDockerClient().startContainerCmd(container.getContainerId()).exec();
      }
    }

    @Override
    public void kill() {
      container.getDockerClient().killContainerCmd(container.getContainerId()).exec();
      Sandbox.await("the container to stop", () -> !container.isRunning());
    }
  }
}
