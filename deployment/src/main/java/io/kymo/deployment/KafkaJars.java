package io.kymo.deployment;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds Kafka's jars to a running JVM. The launcher leaves them out unless it sees that they are
 * needed, but a program's own arguments come later.
 */
public final class KafkaJars {
  private static @Nullable Instrumentation jvm;

  private KafkaJars() {}

  /** The JVM calls this before {@code main}, if the jars are left out. */
  public static synchronized void agentmain(String arguments, Instrumentation instrumentation) {
    jvm = instrumentation;
  }

  /** Call it before any class of Kafka's is needed. */
  static synchronized void require() {
    Instrumentation running = jvm;
    jvm = null;
    if (running == null) {
      return;
    }
    try (Stream<Path> jars = Files.list(Folders.library().resolve("kafka"))) {
      for (Path path : jars.toList()) {
        try (JarFile jar = new JarFile(path.toFile())) {
          running.appendToSystemClassLoaderSearch(jar);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
