package io.kymo.processors.power.meters;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Reads the kernel's one-value files. */
final class Sysfs {
  private Sysfs() {}

  private static final int EMPTY_TRIES = 50;

  /** Matching entries of a folder, in the order of their numbers; none if it cannot be listed. */
  static List<Path> list(Path folder, String pattern) {
    String[] names = folder.toFile().list();
    return Stream.of(names == null ? new String[0] : names)
        .filter(name -> name.matches(pattern))
        .sorted(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()))
        .map(folder::resolve)
        .toList();
  }

  /** Empty if it cannot be read. */
  static String text(Path file) {
    try {
      return read(file);
    } catch (IOException e) {
      return "";
    }
  }

  /** Its first word, which must be a whole number. */
  static long number(Path file) throws IOException {
    String text = read(file);
    // A file that a program rewrites, as where a site relays its counters, is empty for a moment.
    for (int tries = 0; text.isEmpty() && tries < EMPTY_TRIES; tries++) {
      LockSupport.parkNanos(200_000);
      text = read(file);
    }
    int space = text.indexOf(' ');
    try {
      return Long.parseLong(space < 0 ? text : text.substring(0, space));
    } catch (NumberFormatException e) {
      throw new IOException(file + " holds no number", e);
    }
  }

  static long numberOr(Path file, long otherwise) {
    try {
      return number(file);
    } catch (IOException e) {
      return otherwise;
    }
  }

  private static String read(Path file) throws IOException {
    try (InputStream in = new FileInputStream(file.toString())) {
      byte[] bytes = new byte[256];
      return new String(bytes, 0, Math.max(0, in.read(bytes)), ISO_8859_1).strip();
    } catch (FileNotFoundException e) {
      throw new IOException("cannot read " + e.getMessage(), e); // the path, and the reason
    } catch (IOException e) {
      throw new IOException("cannot read " + file + " (" + e.getMessage() + ")", e);
    }
  }
}
