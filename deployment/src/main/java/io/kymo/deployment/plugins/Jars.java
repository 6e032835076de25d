package io.kymo.deployment.plugins;

import io.kymo.deployment.config.ConfigException;
import io.kymo.processors.Processor;
import io.kymo.sinks.Sink;
import io.kymo.sinks.files.OutputFile;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/** The jars in which processors and sinks are looked for, by {@link ServiceLoader}. */
final class Jars {
  final List<Path> paths = new ArrayList<>();
  final ClassLoader loader;

  /** Takes these jars, and all that are in these folders. */
  Jars(List<Path> places) {
    List<URL> urls = new ArrayList<>();
    for (Path place : places) {
      try {
        for (Path jar : Files.isDirectory(place) ? jarsIn(place) : List.of(place)) {
          Files.size(jar);
          new JarFile(jar.toFile()).close(); // a class loader would pass over a damaged one
          paths.add(jar);
          urls.add(jar.toRealPath().toUri().toURL());
        }
      } catch (IOException e) {
        throw new ConfigException("cannot read " + place + ": " + OutputFile.reason(e));
      }
    }
    loader = new URLClassLoader(urls.toArray(URL[]::new), Jars.class.getClassLoader());
  }

  private static List<Path> jarsIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    }
  }

  /** Every class that is listed as a service. */
  List<Class<?>> providers() {
    return Stream.of(Processor.class, Sink.class)
        .flatMap(service -> ServiceLoader.load(service, loader).stream())
        .<Class<?>>map(ServiceLoader.Provider::type)
        .distinct()
        .toList();
  }

  List<Class<?>> providersIn(Path jar) throws IOException {
    String url = jar.toRealPath().toUri().toURL().toString();
    return providers().stream()
        .filter(
            type -> type.getProtectionDomain().getCodeSource().getLocation().toString().equals(url))
        .toList();
  }
}
