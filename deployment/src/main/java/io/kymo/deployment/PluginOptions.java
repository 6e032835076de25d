package io.kymo.deployment;

import io.kymo.deployment.config.Assignment;
import io.kymo.deployment.config.ConfigException;
import io.kymo.deployment.config.Item;
import io.kymo.deployment.plugins.Plugins;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that add the user's own processors and sinks, and other Kokkos tools. */
final class PluginOptions {
  @Option(
      names = Assignment.PROCESSOR,
      paramLabel = "X",
      description =
          "Attach a processor: F.java, F.jar or a name, with settings as in 'X(key=value)'.")
  List<String> processors = new ArrayList<>();

  @Option(names = Assignment.SINK, paramLabel = "X", description = "Attach a sink, likewise.")
  List<String> sinks = new ArrayList<>();

  @Option(
      names = Assignment.PLUGIN_PATH,
      paramLabel = "JAR|FOLDER",
      split = ":",
      description = "Where to find those by name, and the libraries that they use.")
  List<Path> places = new ArrayList<>();

  @Option(
      names = Assignment.TOOL,
      paramLabel = "LIB.so",
      split = ";",
      description = "Pass every callback on to another Kokkos tool too.")
  List<String> tools = new ArrayList<>();

  private @Nullable Plugins loaded;

  /** Compiles and configures them, the first time. */
  Plugins load() {
    if (loaded == null) {
      List<Item> items = items();
      loaded = items.isEmpty() ? Plugins.NONE : Plugins.load(items, allPlaces(), Wiring.BUILT_IN);
    }
    return loaded;
  }

  /**
   * As {@link #load}, for a job that runs already: if that fails, it says why and attaches none.
   */
  Optional<ConfigException> loadOrDoWithout(List<String> mistakes) {
    try {
      load();
      return Optional.empty();
    } catch (ConfigException e) {
      loaded = Plugins.NONE;
      mistakes.add("No processor or sink of yours was attached: " + e.getMessage());
      return Optional.of(e);
    }
  }

  /** As {@link #load}, but keeps the earlier ones if these are the same, or are wrong. */
  void loadOrKeep(PluginOptions earlier, List<String> mistakes) {
    try {
      loaded =
          items().equals(earlier.items()) && places.equals(earlier.places)
              ? earlier.load()
              : load();
    } catch (ConfigException e) {
      loaded = earlier.load();
      mistakes.add("the program's tool arguments attach nothing: " + e.getMessage());
    }
  }

  private List<Item> items() {
    return Stream.concat(processors.stream(), sinks.stream())
        .flatMap(list -> Item.parseList(list).stream())
        .map(item -> item.resolvedIn(Path.of("")))
        .toList();
  }

  private List<Path> allPlaces() {
    List<Path> all = new ArrayList<>(places);
    Stream.of(Folders.plugins(), Folders.library().resolve("plugins"))
        .filter(Files::isDirectory)
        .forEach(all::add);
    return all;
  }

  Optional<ConfigException> missingTool() {
    return tools.stream()
        .filter(tool -> tool.contains("/") && !Files.isRegularFile(Path.of(tool)))
        .findFirst()
        .map(
            tool ->
                new ConfigException("cannot load the tool " + tool + ": there is no such file"));
  }
}
