package io.kymo.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.emitter.Collector;
import io.kymo.sinks.console.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** What {@code kymo doctor} checks on any machine. */
final class MachineChecks {
  private MachineChecks() {}

  private static final long RING_BYTES = 16 << 20;
  private static final Duration TRIAL_LIMIT = Duration.ofSeconds(30);

  static Finding java() {
    String java = Runtime.version() + " in " + System.getProperty("java.home");
    return ToolProvider.getSystemJavaCompiler() != null
        ? Finding.ok(java + ", with a compiler for --processor F.java")
        : Finding.note(
            java
                + " has no compiler.\nFor --processor F.java, set JAVA_HOME to a JDK, or use Kymo's tarball.");
  }

  static Finding sharedMemory() {
    Path folder = Collector.sharedMemory();
    String cure = ".\nSet KYMO_SHM to another local folder, or enlarge it (in Docker, --shm-size).";
    if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
      return Finding.failed("cannot write in " + folder + cure);
    }
    long freeBytes = folder.toFile().getUsableSpace();
    long rings = Math.max(0, freeBytes / RING_BYTES - 1);
    String text =
        "%s has %s free, enough for %d processes".formatted(folder, Units.bytes(freeBytes), rings);
    return rings >= Runtime.getRuntime().availableProcessors()
        ? Finding.ok(text)
        : Finding.note(text + cure);
  }

  static Finding clock() throws IOException {
    Path file = Path.of("/sys/devices/system/clocksource/clocksource0/current_clocksource");
    String source = Files.isReadable(file) ? Files.readString(file).strip() : "unknown";
    return source.equals("tsc") || source.equals("arch_sys_counter")
        ? Finding.ok("the cycle counter (" + source + ")")
        : Finding.note(
            "the kernel's clock source is "
                + source
                + ", not the cycle counter.\nTimes are right, but each callback costs more. Only root can change that.");
  }

  /** Whether CUPTI works shows only in a CUDA program, whose report then says so. */
  static Finding gpuTimes() {
    String chosen = System.getenv().getOrDefault("KYMO_CUPTI", "");
    if (chosen.contains("/") && !Files.isRegularFile(Path.of(chosen))) {
      return Finding.failed("KYMO_CUPTI names no file: " + chosen);
    }
    if (Files.exists(Folders.library().resolve("libkymo_cupti.so"))) {
      return Finding.ok("from CUPTI on CUDA, where a job finds it; else sampled");
    }
    return Files.exists(Path.of("/dev/nvidiactl"))
        ? Finding.note(
            "sampled, since this Kymo was built without CUDA's headers.\nFor device times, build it again with CUDA_HOME set.")
        : Finding.ok("sampled; this Kymo was built without CUDA's headers");
  }

  static Finding stateFolder() {
    Path existing = Folders.state();
    while (!Files.exists(existing) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    return Files.isDirectory(existing) && Files.isWritable(existing)
        ? Finding.ok("they and Kafka's spool go to " + Folders.state())
        : Finding.note(
            "cannot write in "
                + Folders.state()
                + ", so a killed job's report may be lost.\nSet XDG_STATE_HOME to a folder that outlasts the job.");
  }

  /** Runs the demo's first step as a job of its own, in a folder for what the tools write. */
  static Finding trialRun(List<String> tools) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("kymo-doctor");
    try {
      Path library = Folders.library();
      Path log = folder.resolve("log");
      ProcessBuilder builder =
          new ProcessBuilder(library + "/kymo-run", "--", library + "/kymo-demo", "1")
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile());
      builder
          .environment()
          .keySet()
          .removeIf(
              name ->
                  !name.matches("PATH|JAVA_HOME|LD_LIBRARY_PATH|KYMO_(SHM|SYSFS|JAVA_OPTIONS)"));
      builder.environment().put("XDG_STATE_HOME", folder.toString());
      builder.environment().put("KYMO_OVERFLOW", "block");
      builder.environment().put("KYMO_CSV", "counts.csv"); // so that no standing collector takes it
      builder
          .environment()
          .put(
              "KYMO_TOOL",
              tools.stream()
                  .map(
                      tool ->
                          Files.exists(Path.of(tool))
                              ? Path.of(tool).toAbsolutePath().toString()
                              : tool)
                  .collect(Collectors.joining(";")));
      Process trial = builder.start();
      if (!trial.waitFor(TRIAL_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        trial.destroy();
        return Finding.failed("the demo did not end within " + TRIAL_LIMIT.toSeconds() + " s");
      }
      return judge(new String(Files.readAllBytes(log), UTF_8), trial.exitValue(), tools);
    } finally {
      try (Stream<Path> files = Files.walk(folder)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      }
    }
  }

  private static Finding judge(String output, int status, List<String> tools) {
    Matcher accounts = Pattern.compile("[\\d,]+ callbacks received, 0 dropped").matcher(output);
    String complaints =
        output
            .lines()
            .filter(line -> line.matches("(kymo: |cannot load).*"))
            .collect(Collectors.joining("\n"));
    if (status != 0 || !complaints.isEmpty() || !accounts.find()) {
      return Finding.failed(
          complaints.isEmpty()
              ? "the demo ended with status " + status + ". Try kymo demo."
              : complaints);
    }
    return Finding.ok(
        tools.isEmpty()
            ? "the connector and a collector work: " + accounts.group()
            : "ran beside " + String.join(", ", tools));
  }
}
