package io.kymo.deployment;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells from a program's files, without running it, whether its Kokkos can load a tool. */
final class ProgramCheck {
  private ProgramCheck() {}

  /** Kokkos has this message only if it can open a library. */
  private static final String LOADS_TOOLS = "Unable to load KokkosP library";

  private static final String NEW_VARIABLE = "KOKKOS_TOOLS_LIBS";
  private static final String LINKED_IN = "kymo_get_event_set";
  private static final String KOKKOS = "Kokkos::initialize";
  private static final int CHUNK_BYTES = 1 << 20;

  static Finding run(Path program) throws IOException, InterruptedException {
    if (!Files.isRegularFile(program)) {
      return Finding.failed("there is no file " + program);
    }
    Set<String> found = new HashSet<>(search(program));
    for (Path library : libraries(program)) {
      found.addAll(search(library));
    }
    if (found.contains(LINKED_IN)) {
      return Finding.ok(program + " has Kymo linked in");
    } else if (found.contains(LOADS_TOOLS)) {
      return Finding.ok(
          "%s can load a tool. Without kymo run, set %s=$(kymo connector)"
              .formatted(
                  program, found.contains(NEW_VARIABLE) ? NEW_VARIABLE : "KOKKOS_PROFILE_LIBRARY"));
    } else if (found.contains(KOKKOS)) {
      return Finding.failed(
          "the Kokkos in "
              + program
              + " cannot load tools.\nBuild it with Kokkos_ENABLE_LIBDL=ON, or link libkymo.a in.");
    }
    return Finding.note(
        "found no Kokkos in "
            + program
            + " or its libraries.\nIf it is a script, or opens libraries as it runs, check those.");
  }

  /** Only those whose names may be Kokkos's, or all if none is: some libraries are gigabytes. */
  private static List<Path> libraries(Path program) throws IOException, InterruptedException {
    Process ldd =
        new ProcessBuilder("ldd", program.toAbsolutePath().toString())
            .redirectErrorStream(true)
            .start();
    String listing = new String(ldd.getInputStream().readAllBytes(), UTF_8);
    ldd.waitFor();
    List<Path> all =
        Pattern.compile("=> (/.*) \\(0x")
            .matcher(listing)
            .results()
            .map(m -> Path.of(m.group(1)))
            .toList();
    List<Path> likely =
        all.stream().filter(path -> path.toString().matches("(?i).*kokkos[^/]*")).toList();
    return likely.isEmpty() ? all : likely;
  }

  private static Set<String> search(Path file) throws IOException {
    Set<String> found = new HashSet<>();
    try (InputStream in = Files.newInputStream(file)) {
      String tail = "";
      for (byte[] chunk = in.readNBytes(CHUNK_BYTES);
          chunk.length > 0;
          chunk = in.readNBytes(CHUNK_BYTES)) {
        String text = tail + new String(chunk, ISO_8859_1);
        Stream.of(LOADS_TOOLS, NEW_VARIABLE, LINKED_IN, KOKKOS)
            .filter(text::contains)
            .forEach(found::add);
        tail = text.substring(Math.max(0, text.length() - LOADS_TOOLS.length()));
      }
    }
    return found;
  }
}
