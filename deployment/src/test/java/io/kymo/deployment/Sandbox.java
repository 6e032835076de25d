package io.kymo.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.opentest4j.TestAbortedException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A folder, with shared memory of its own, in which a test runs the built installation. */
final class Sandbox implements BeforeEachCallback, AfterEachCallback {
  static final Path HOME = Path.of("target/kymo").toAbsolutePath();
  static final String KYMO = HOME.resolve("bin/kymo").toString();
  static final String CONNECTOR = HOME.resolve("lib/libkp_kymo.so").toString();
  static final String DRIVER = Path.of("target/driver").toAbsolutePath().toString();

  private static final Duration PATIENCE = Duration.ofMinutes(1);

  Path folder;
  Path sharedMemory;

  /** Empty unless a test fills it, so that no test depends on this machine's meters. */
  Path sysfs;

  private final List<Process> started = new ArrayList<>();
  private int files;

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    folder = Files.createTempDirectory("kymo-test").toRealPath();
    sysfs = Files.createTempDirectory("kymo-sysfs");
    sharedMemory = Files.createTempDirectory(Path.of("/dev/shm"), "kymo-test");
  }

  @Override
  public void afterEach(ExtensionContext context) {
    context
        .getExecutionException()
        .filter(TestAbortedException.class::isInstance)
        .ifPresent(
            skip ->
                System.out.println(
                    "SKIPPED "
                        + context.getRequiredTestMethod().getName()
                        + ": "
                        + skip.getMessage()));
    started.forEach(process -> process.descendants().forEach(ProcessHandle::destroyForcibly));
    started.forEach(Process::destroyForcibly);
    collectors().forEach(ProcessHandle::destroyForcibly);
    await("collectors to end", () -> collectors().isEmpty());
    shell("rm -rf \"$KYMO_SHM\" \"$KYMO_SYSFS\" \"$PWD\"");
  }

  /** Saves a script for the driver, with ";" between its commands, and returns how to run it. */
  String app(String script) {
    return "\"$DRIVER\" " + write("script" + files++, script.replace(';', '\n'));
  }

  Path write(String name, String text) {
    try {
      return Files.writeString(folder.resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts a bash command line, in which kymo is on the PATH, and CONNECTOR names the library. */
  Running start(String commandLine) {
    ProcessBuilder builder =
        new ProcessBuilder("bash", "-c", commandLine).directory(folder.toFile());
    Map<String, String> environment = builder.environment();
    environment
        .keySet()
        .removeIf(name -> name.matches("(KYMO|SLURM|PMI|OMPI|KOKKOS_(TOOLS|PROF)).*"));
    environment.put("PATH", HOME.resolve("bin") + ":" + System.getenv("PATH"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("KYMO_SHM", sharedMemory.toString());
    environment.put("XDG_STATE_HOME", folder.resolve("state").toString());
    environment.put("XDG_DATA_HOME", folder.resolve("data").toString());
    environment.put("KYMO_SYSFS", sysfs.toString());
    environment.put("CONNECTOR", CONNECTOR);
    environment.put("DRIVER", DRIVER);
    try {
      Process process = builder.start();
      started.add(process);
      process.getOutputStream().close();
      return new Running(process, drain(process.getInputStream()), drain(process.getErrorStream()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static CompletableFuture<String> drain(InputStream stream) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return new String(stream.readAllBytes(), UTF_8);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        task -> new Thread(task).start());
  }

  Outcome shell(String commandLine) {
    return start(commandLine).finish();
  }

  /** Runs a script under kymo run, which must succeed, with its summary in s.json. */
  Outcome profile(String options, String script) {
    return shell("kymo run --summary s.json " + options + " -- " + app(script)).succeeded();
  }

  Outcome profile(String script) {
    return profile("", script);
  }

  Totals totals() {
    return totals("s.json");
  }

  Totals totals(String file) {
    return new Totals(JsonMapper.shared().readTree(folder.resolve(file)));
  }

  List<JsonNode> events(String file) {
    return read(file).lines().map(JsonMapper.shared()::readTree).toList();
  }

  String read(String file) {
    try {
      return Files.readString(folder.resolve(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  boolean exists(String file) {
    return Files.exists(folder.resolve(file));
  }

  void awaitFile(String file) {
    await(file, () -> exists(file));
  }

  /** The collectors that jobs in this sandbox started. */
  List<ProcessHandle> collectors() {
    return ProcessHandle.allProcesses()
        .filter(p -> p.info().commandLine().orElse("").contains(" serve " + sharedMemory + "/"))
        .toList();
  }

  void signalCollectors(String signal) {
    assertThat(collectors()).isNotEmpty();
    collectors().forEach(collector -> shell("kill -" + signal + " " + collector.pid()).succeeded());
  }

  void awaitNothingLeft() {
    await("collectors to end", () -> collectors().isEmpty());
    assertThat(shell("find \"$KYMO_SHM\" -mindepth 2").out()).isEmpty();
  }

  void assumeInstalled(String program) {
    assumeTrue(shell("command -v " + program).status() == 0, program + " is not installed");
  }

  static void await(String what, BooleanSupplier condition) {
    long endNs = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(System.nanoTime() - endNs).as("waiting for " + what).isNegative();
      LockSupport.parkNanos(20_000_000);
    }
  }

  record Running(Process process, Future<String> out, Future<String> err) {
    /** Also waits for both pipes to close, so it fails if a collector has inherited one. */
    Outcome finish() {
      return finish(PATIENCE);
    }

    Outcome finish(Duration patience) {
      try {
        assertThat(process.waitFor(patience.toSeconds(), TimeUnit.SECONDS)).as("ended").isTrue();
        return new Outcome(
            process.exitValue(), out.get(10, TimeUnit.SECONDS), err.get(10, TimeUnit.SECONDS));
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    }
  }

  record Outcome(int status, String out, String err) {
    Outcome succeeded() {
      assertThat(status).as(err).isZero();
      return this;
    }

    /** A number from the driver's "tell". */
    long told(String what) {
      Matcher matcher = Pattern.compile(what + " (\\d+)").matcher(out);
      assertThat(matcher.find()).as(what + " in " + out).isTrue();
      return Long.parseLong(matcher.group(1));
    }

    List<String> reportHeadings() {
      return err.lines().filter(line -> line.startsWith("Kymo: ")).toList();
    }
  }
}
