package io.kymo.processors;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Puts a subscriber's failure into words. */
final class Failures {
  private Failures() {}

  private static final List<String> NOT_THE_AUTHORS =
      List.of("java.", "jdk.", "sun.", "reactor.", "io.kymo.");

  static String describe(Throwable error) {
    Throwable cause =
        error instanceof UncheckedIOException
            ? Objects.requireNonNullElse(error.getCause(), error)
            : error;
    boolean explained =
        cause instanceof Handover.Abandoned
            || (cause instanceof IOException
                && !(cause instanceof FileSystemException)
                && cause.getMessage() != null);
    return explained ? String.valueOf(cause.getMessage()) : String.valueOf(cause);
  }

  /** The innermost line of the subscriber's own code, as ", at F.java:12"; empty if none. */
  static String place(StackTraceElement[] frames) {
    return Stream.of(frames)
        .filter(frame -> NOT_THE_AUTHORS.stream().noneMatch(frame.getClassName()::startsWith))
        .filter(frame -> frame.getFileName() != null)
        .findFirst()
        .map(frame -> ", at " + frame.getFileName() + ":" + frame.getLineNumber())
        .orElse("");
  }
}
