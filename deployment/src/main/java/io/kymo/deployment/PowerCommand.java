package io.kymo.deployment;

import io.kymo.events.Meter;
import io.kymo.sinks.console.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "power",
    header = "Print this node's power.",
    customSynopsis = "kymo power [options]",
    description = "It exits with 1 if no meter or model gives a reading.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  kymo power",
      "  kymo power --every 1s",
      "  kymo power --json --every 500ms --count 10"
    })
final class PowerCommand implements Callable<Integer> {
  private static final Duration SHORTEST_PERIOD = Duration.ofMillis(200);
  private static final Duration LONGEST_PERIOD = Duration.ofHours(1);

  @Option(names = "--json", description = "One line each time, laid out as Variorum 0.8 does.")
  boolean json;

  @Option(
      names = "--every",
      paramLabel = "TIME",
      description = "Go on printing the mean of each such time, from 200ms to 1h.")
  @Nullable Duration every;

  @Option(
      names = "--count",
      paramLabel = "N",
      description = "Stop after so many (every 1s unless told).")
  @Nullable Long count;

  @Mixin PowerOptions.ModelOption model = new PowerOptions.ModelOption();
  @Mixin ConfigOption config = new ConfigOption();

  @Override
  public Integer call() throws IOException, InterruptedException {
    long times = count != null ? count : every != null ? Long.MAX_VALUE : 1;
    Duration period =
        every != null ? every : times > 1 ? Duration.ofSeconds(1) : NodePower.FIRST_LOOK;
    if (times < 1) {
      throw new UsageException("--count must be 1 or more");
    } else if (period.compareTo(SHORTEST_PERIOD) < 0 || period.compareTo(LONGEST_PERIOD) > 0) {
      throw new UsageException("--every must be from 200ms to 1h: meters step ten times a second");
    }
    String host = System.getenv().getOrDefault("KYMO_HOST", "");
    host = host.isEmpty() ? Files.readString(Path.of("/proc/sys/kernel/hostname")).strip() : host;
    boolean anyRead = false;
    try (NodePower node = new NodePower(model.search())) {
      long dueNs = System.nanoTime();
      for (long done = 0; done < times && !System.out.checkError(); done++) {
        dueNs = Math.max(dueNs + period.toNanos(), System.nanoTime() + period.toNanos() / 2);
        TimeUnit.NANOSECONDS.sleep(dueNs - System.nanoTime());
        List<NodePower.Level> levels = node.look();
        anyRead |= levels.stream().anyMatch(level -> level.watts() != null);
        System.out.print(
            json
                ? VariorumJson.line(host, Instant.now(), levels)
                : times == 1 ? table(levels) : line(levels, done == 0));
      }
    }
    return anyRead ? 0 : Kymo.EXIT_FAILED;
  }

  private static String table(List<NodePower.Level> levels) {
    StringBuilder text = new StringBuilder();
    for (NodePower.Level level : levels) {
      String about = level.watts() == null ? level.failure() : level.meter().description();
      text.append("%9s  %-22s %s%n".formatted(watts(level), label(level), Messages.oneLine(about)));
    }
    return text.toString();
  }

  private static String line(List<NodePower.Level> levels, boolean withHeadings) {
    StringBuilder headings = new StringBuilder("time    ");
    StringBuilder line =
        new StringBuilder(
            DateTimeFormatter.ofPattern("HH:mm:ss").format(LocalTime.now(ZoneId.systemDefault())));
    for (NodePower.Level level : levels) {
      String cell = "  %" + Math.max(8, label(level).length()) + "s";
      headings.append(String.format(cell, label(level)));
      line.append(String.format(cell, watts(level)));
    }
    return (withHeadings ? headings + "\n" : "") + line + "\n";
  }

  private static String label(NodePower.Level level) {
    Meter meter = level.meter();
    return meter.name()
        + (!meter.measured()
            ? " [modelled]"
            : meter.counted() || !level.found().works() ? "" : " [overlaps]");
  }

  private static String watts(NodePower.Level level) {
    Double watts = level.watts();
    return watts == null ? "-" : Units.power(watts);
  }
}
