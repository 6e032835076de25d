package io.kymo.deployment;

import io.kymo.deployment.config.Assignment;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@link Defaults} has read the file by the time that the command line is parsed. */
final class ConfigOption {
  @Option(
      names = Assignment.CONFIG,
      paramLabel = "F.toml",
      description = "Read options from a file.")
  @Nullable Path file;
}
