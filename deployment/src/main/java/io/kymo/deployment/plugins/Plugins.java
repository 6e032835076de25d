package io.kymo.deployment.plugins;

import io.kymo.deployment.config.ConfigException;
import io.kymo.deployment.config.Item;
import io.kymo.events.Batch;
import io.kymo.events.plugin.Delivery;
import io.kymo.events.plugin.Plugin;
import io.kymo.events.plugin.Settings;
import io.kymo.events.plugin.Spelling;
import io.kymo.processors.Processor;
import io.kymo.sinks.Sink;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The processors and sinks that a user has named, made and configured. */
public final class Plugins {
  public static final Plugins NONE = new Plugins(Set.of());

  private static final Duration SET_UP_LIMIT = Duration.ofSeconds(5);
  private static final List<Delivery> DELIVERIES = List.of(Delivery.values());

  private final List<Processor> processors = new ArrayList<>();
  private final List<Sink> sinks = new ArrayList<>();
  private final Set<String> names;

  private record DeliveredSink(Sink sink, String name, Delivery delivery) implements Sink {
    @Override
    public Mono<Void> consume(Flux<Batch> batches) {
      return sink.consume(batches);
    }
  }

  private Plugins(Set<String> builtIn) {
    names = new HashSet<>(builtIn);
  }

  /**
   * Makes what the items name, in their order.
   *
   * @param places jars, and folders of jars, in which to look for names
   * @param builtIn the names of Kymo's own processors, which need not be made
   * @throws ConfigException if it cannot
   */
  public static Plugins load(List<Item> items, List<Path> places, Set<String> builtIn) {
    List<Path> allPlaces = new ArrayList<>(filesOf(items, ".jar"));
    allPlaces.addAll(places);
    Jars jars = new Jars(allPlaces);
    List<Path> files = filesOf(items, ".java");
    SourceFiles sources = files.isEmpty() ? null : new SourceFiles(files, jars.paths, jars.loader);
    Plugins plugins = new Plugins(builtIn);
    for (Item item : new LinkedHashSet<>(items)) {
      if (!builtIn.contains(item.name())) {
        guarded(item, () -> plugins.add(item, find(item, jars, sources)));
      }
    }
    return plugins;
  }

  private static List<Path> filesOf(List<Item> items, String suffix) {
    return items.stream()
        .filter(item -> item.hasSuffix(suffix))
        .map(Item::name)
        .distinct()
        .map(Path::of)
        .toList();
  }

  private interface SetUp {
    void run() throws IOException, ReflectiveOperationException;
  }

  /** A job waits for this, and the user's code runs in it. */
  private static void guarded(Item item, SetUp setUp) {
    FutureTask<Boolean> task =
        new FutureTask<>(
            () -> {
              setUp.run();
              return true;
            });
    Thread thread = new Thread(task, "kymo-set-up");
    thread.setDaemon(true);
    thread.start();
    try {
      task.get(SET_UP_LIMIT.toSeconds(), TimeUnit.SECONDS);
    } catch (TimeoutException | InterruptedException e) {
      thread.interrupt();
      throw new ConfigException(
          item.name()
              + ": its constructor or configure took over "
              + SET_UP_LIMIT.toSeconds()
              + " s");
    } catch (ExecutionException e) {
      Throwable cause = e;
      while (cause.getCause() != null
          && (cause instanceof ExecutionException
              || cause instanceof InvocationTargetException
              || cause instanceof ExceptionInInitializerError)) {
        cause = cause.getCause();
      }
      if (cause instanceof ConfigException told) {
        throw told;
      }
      boolean forUser = cause instanceof IllegalArgumentException && cause.getMessage() != null;
      throw new ConfigException(item.name() + ": " + (forUser ? cause.getMessage() : cause));
    }
  }

  private static List<Plugin> find(Item item, Jars jars, @Nullable SourceFiles sources)
      throws IOException, ReflectiveOperationException {
    if (item.value() != null) {
      throw new ConfigException("settings go in parentheses, as in NAME(" + item + ")");
    } else if (!item.namesFile()) {
      return List.of(byName(item.name(), make(jars.providers())));
    }
    Path file = Path.of(item.name());
    boolean isSource = item.hasSuffix(".java");
    List<Plugin> found =
        make(isSource ? Objects.requireNonNull(sources).classesOf(file) : jars.providersIn(file));
    if (found.isEmpty()) {
      throw new IllegalArgumentException(
          isSource
              ? "it has no outermost class that implements Processor or Sink"
              : "its META-INF/services lists no "
                  + Processor.class.getName()
                  + " or "
                  + Sink.class.getName());
    }
    return found;
  }

  private static Plugin byName(String name, List<Plugin> known) {
    for (Plugin plugin : known) {
      if (plugin.name().replaceAll("[-_ ]", "").equalsIgnoreCase(name.replaceAll("[-_ ]", ""))) {
        return plugin;
      }
    }
    String unknown =
        Spelling.unknown("processor or sink", name, known.stream().map(Plugin::name).toList());
    throw new ConfigException(
        unknown.endsWith("?")
            ? unknown
            : unknown + ". Name a .java file or a jar, or add a jar with --plugin-path.");
  }

  private static List<Plugin> make(List<Class<?>> types) throws ReflectiveOperationException {
    List<Plugin> made = new ArrayList<>();
    for (Class<?> type : types) {
      if ((Processor.class.isAssignableFrom(type) || Sink.class.isAssignableFrom(type))
          && !Modifier.isAbstract(type.getModifiers())) {
        try {
          Constructor<?> constructor = type.getDeclaredConstructor();
          constructor.setAccessible(true);
          made.add((Plugin) constructor.newInstance());
        } catch (NoSuchMethodException e) {
          throw new IllegalArgumentException(
              type.getName() + " needs a constructor without parameters", e);
        }
      }
    }
    return made;
  }

  private void add(Item item, List<Plugin> made) {
    Settings settings = new Settings(item.settings());
    for (Plugin plugin : made) {
      plugin.configure(settings);
      Delivery delivery = settings.choice("delivery", DELIVERIES, plugin.delivery());
      String name = settings.text("as", plugin.name());
      if (name.isBlank() || !names.add(name)) {
        throw new IllegalArgumentException(
            "the name '" + name + "' is empty or taken; give it another with (as=NAME)");
      }
      if (plugin instanceof Processor processor) {
        processors.add(new Attached(processor, name, delivery));
      }
      if (plugin instanceof Sink sink) {
        sinks.add(new DeliveredSink(sink, name, delivery));
      }
    }
    settings.requireAllUsed();
  }

  public List<Processor> processors() {
    return List.copyOf(processors);
  }

  public List<Sink> sinks() {
    return List.copyOf(sinks);
  }

  public boolean isEmpty() {
    return processors.isEmpty() && sinks.isEmpty();
  }
}
