package io.kymo.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Saves each sample in the manual that starts with a file's name, and runs each shell block. */
class DocsIT {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
  private static final Pattern BLOCK =
      Pattern.compile("(?s)(<!-- not run: [^\n]+\n)?```(\\w*)\n(.*?)```");
  private static final Pattern FILE = Pattern.compile("(?s)(?://|#) ([\\w/]+\\.\\w+)\n(.*)");

  /** What each page's commands must print, in all. */
  private static final Map<String, List<String>> PRINTED =
      Map.of(
          "README.md", List.of("step and measure", "Filtered"),
          "processors.md", List.of("SlowKernels: ", "durationNs=3000000000, name=slow"),
          "configuration.md", List.of("times.csv", "--kafka-spool-limit", "SlowKernels (spooled)"),
          "tools.md",
              List.of("libother.so: sequence 1", "linked.json", "bundle.csv", "\nlinked in\n"),
          "connectors.md", List.of("kernels took"),
          "java.md", List.of("! nap is slow", "2 callbacks received"),
          "files.md", List.of(" s  "));

  @RegisterExtension final Sandbox box = new Sandbox();

  static List<Path> pages() throws IOException {
    try (Stream<Path> files = Files.list(ROOT.resolve("docs"))) {
      return Stream.concat(
              Stream.of(ROOT.resolve("README.md")),
              files.filter(file -> file.toString().endsWith(".md")).sorted())
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void itsSamplesRun(Path page) throws IOException {
    StringBuilder printed = new StringBuilder();
    for (MatchResult block : BLOCK.matcher(Files.readString(page)).results().toList()) {
      if (block.group(1) != null || block.group(2).isEmpty()) {
        continue;
      } else if (!block.group(2).equals("sh")) {
        save(block.group(3));
        continue;
      }
      prepare();
      Sandbox.Outcome run =
          box.shell(
                  MpiIT.OPEN_MPI
                      + "PATH=$JAVA_HOME/bin:$PATH; export Kokkos_ROOT=$KOKKOS_ROOT; set -e\n"
                      + block.group(3))
              .succeeded();
      assertThat(run.err())
          .doesNotContain("kymo: unknown", "kymo: cannot", "detached", "Did you mean");
      printed.append(run.out()).append(run.err());
    }
    PRINTED
        .getOrDefault(page.getFileName().toString(), List.of())
        .forEach(text -> assertThat(printed).contains(text));
  }

  private void save(String sample) throws IOException {
    Matcher file = FILE.matcher(sample);
    assertThat(file.matches()).as("a file's name in the first line of " + sample).isTrue();
    if (file.group(1).startsWith("examples/")) {
      assertThat(ROOT.resolve(file.group(1))).hasContent(file.group(2));
    } else {
      box.write(file.group(1), file.group(2));
    }
  }

  /** What the pages take for granted: a program, another tool, and the files of a run. */
  private void prepare() {
    if (!box.exists("app")) {
      Solver.assumeKokkos();
      List.of("jq", "cmake", "mpirun").forEach(box::assumeInstalled);
      box.write("app", "#!/bin/sh\nexec " + Solver.serial(box) + " \"$@\"");
      box.shell(
              "chmod +x app; ln -s %s/examples %s .; cp \"${DRIVER%%/*}/libspy.so\" libother.so; kymo run --summary s.json --events e.jsonl -- ./app"
                  .formatted(ROOT, Sandbox.KYMO))
          .succeeded();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void itsLinksLeadSomewhere(Path page) throws IOException {
    Matcher link =
        Pattern.compile("]\\((?!http)([^)#\\s]*)(?:#([^)]+))?\\)").matcher(Files.readString(page));
    while (link.find()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      assertThat(target).exists();
      if (link.group(2) != null) {
        assertThat(Files.readAllLines(target))
            .filteredOn(line -> line.startsWith("#"))
            .map(
                line ->
                    line.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w #-]", "")
                        .replaceFirst("^#+ ", "#")
                        .replace(' ', '-'))
            .as(link.group())
            .anyMatch(("#" + link.group(2))::equals);
      }
    }
  }
}
