package io.kymo.sinks.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes C++ type names readable. Kokkos before 4.5 names an unlabelled kernel by a mangled one. */
final class Demangler {
  private Demangler() {}

  private static final int LENGTH_LIMIT = 32_768;
  private static final int PATIENCE_SECONDS = 2;

  /** Stricter than the grammar, in which "i" is int and "2dx" is dx. */
  private static final Pattern MANGLED =
      Pattern.compile("\\*?((?:_Z|N[0-9SKL]|Z[0-9NZL]|St[0-9]|[1-9][0-9]*[A-Za-z_])[\\w$.]{3,})");

  /**
   * Maps each name to its readable form, by one run of binutils' c++filt. No Java library does
   * this, and the C++ runtime's function refuses the long names that need it most. Where c++filt is
   * missing, names stay as they are.
   */
  static Map<String, String> demangle(Collection<String> names) {
    List<String> mangled = new ArrayList<>();
    names.forEach(name -> parts(name).forEach(part -> symbol(part).ifPresent(mangled::add)));
    List<String> readable = mangled.isEmpty() ? List.of() : runFilter(mangled);
    Map<String, String> result = new HashMap<>();
    for (String name : names) {
      StringJoiner joined = new StringJoiner("/");
      for (String part : parts(name)) {
        int index = symbol(part).map(mangled::indexOf).orElse(-1);
        joined.add(index >= 0 && readable.size() == mangled.size() ? readable.get(index) : part);
      }
      result.put(name, joined.toString());
    }
    return result;
  }

  /** A tagged kernel is named functor/tag. */
  private static List<String> parts(String name) {
    return List.of(name.split("/", 2));
  }

  private static Optional<String> symbol(String part) {
    Matcher matcher = MANGLED.matcher(part);
    return part.length() <= LENGTH_LIMIT && matcher.matches()
        ? Optional.of(matcher.group(1))
        : Optional.empty();
  }

  private static List<String> runFilter(List<String> symbols) {
    List<String> command = new ArrayList<>(List.of("c++filt", "--types", "--no-recurse-limit"));
    command.addAll(symbols);
    try {
      Process filter = new ProcessBuilder(command).redirectErrorStream(true).start();
      CompletableFuture.delayedExecutor(PATIENCE_SECONDS, TimeUnit.SECONDS, Runnable::run)
          .execute(filter::destroyForcibly);
      try (InputStream output = filter.getInputStream()) {
        List<String> lines = new String(output.readNBytes(16 << 20), UTF_8).lines().toList();
        return filter.onExit().join().exitValue() == 0 ? lines : List.of();
      }
    } catch (IOException e) {
      return List.of();
    }
  }
}
