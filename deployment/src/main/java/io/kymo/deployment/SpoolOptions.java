package io.kymo.deployment;

import io.kymo.sinks.kafka.SendOptions;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options that say where events wait for Kafka. */
final class SpoolOptions {
  private static final Pattern SIZE =
      Pattern.compile("(?i)(\\d{1,12}(?:\\.\\d+)?) ?(?:([kmgt])i?)?b?");
  private static final double MOST_BYTES = 0x1p40;

  @Option(
      names = "--kafka-spool",
      paramLabel = "FOLDER",
      description = "Where unsent events wait; default ~/.local/state/kymo/spool.")
  @Nullable Path folder;

  Path folder() {
    return folder != null ? folder : Folders.state().resolve("spool");
  }

  /** As their runs named them. */
  List<String> brokersWithSpools() {
    File[] folders = folder().toFile().listFiles(file -> file.getName().contains(":"));
    return Stream.of(folders == null ? new File[0] : folders)
        .filter(brokers -> Objects.requireNonNullElse(brokers.list(), new String[0]).length > 0)
        .map(File::getName)
        .sorted()
        .toList();
  }

  /** The command that sends what is left there. */
  String flushCommand(ClusterOptions cluster) {
    return "kymo flush "
        + cluster.asArguments(false)
        + (folder == null
            ? ""
            : " --kafka-spool " + Messages.shellPattern(folder.toAbsolutePath().toString()));
  }

  static final class Limit implements CommandLine.ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      Matcher parts = SIZE.matcher(text.strip());
      double bytes = 0;
      if (parts.matches()) {
        int power =
            parts.group(2) == null
                ? 0
                : 1 + "kmgt".indexOf(parts.group(2).toLowerCase(Locale.ROOT));
        bytes = Math.scalb(Double.parseDouble(parts.group(1)), 10 * power);
      }
      if (bytes < SendOptions.LEAST_SPOOL_LIMIT_BYTES || bytes > MOST_BYTES) {
        throw new CommandLine.TypeConversionException(
            "'" + text + "' is not a size from 1M to 1T, such as 512M or 4G");
      }
      return (long) bytes;
    }
  }
}
