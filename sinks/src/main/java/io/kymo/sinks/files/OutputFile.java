package io.kymo.sinks.files;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** A file that a sink writes, and whether readers may see it before it is complete. */
public final class OutputFile {
  private final Path path;
  private final boolean growing;

  private OutputFile(Path path, boolean growing) {
    this.path = path;
    this.growing = growing;
  }

  /** Takes the place of any earlier file in one step, once it is complete. */
  public static OutputFile whole(Path path) {
    return new OutputFile(path, false);
  }

  /** Is written in place, so that it holds what has happened if its writer is killed. */
  public static OutputFile growing(Path path) {
    return new OutputFile(path, true);
  }

  /** Whether the path is a pipe or device, which can be written only once and in order. */
  public static boolean isStream(Path path) {
    return isOwnDescriptor(path) || (Files.exists(path) && !Files.isRegularFile(path));
  }

  /** Whether the path means something else in each process, as /dev/stdout does. */
  public static boolean isOwnDescriptor(Path path) {
    String name = path.toAbsolutePath().normalize().toString();
    return name.startsWith("/dev/std") || name.startsWith("/dev/fd/") || name.startsWith("/proc/");
  }

  Path path() {
    return path;
  }

  /** Writes the whole file. */
  void write(Content content) {
    try (Draft draft = open()) {
      content.writeTo(draft.stream);
      draft.commit();
    } catch (IOException | JacksonException e) {
      throw failure(e);
    }
  }

  interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  Draft open() throws IOException {
    if (isStream(path)) {
      return new Draft(new FileOutputStream(path.toFile(), true), null, path);
    }
    Path target = Files.exists(path) ? path.toRealPath() : path;
    Path draft = target.resolveSibling(".kymo-" + Long.toHexString(System.nanoTime()) + ".part");
    OutputStream out = Files.newOutputStream(draft, StandardOpenOption.CREATE_NEW);
    if (Files.exists(target)) {
      Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
    }
    if (growing) {
      // A new file rather than the old one emptied, which another run may still be writing.
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    }
    return new Draft(out, growing ? null : draft, target);
  }

  UncheckedIOException failure(Exception e) {
    Throwable cause = e.getCause() != null ? e.getCause() : e;
    return new UncheckedIOException(
        new IOException("cannot write " + path + ": " + reason(cause), cause));
  }

  /** The file system's exceptions say which file in their message, and why in their type. */
  public static String reason(Throwable error) {
    if (error instanceof NoSuchFileException) {
      return "no such file or folder";
    } else if (error instanceof AccessDeniedException) {
      return "permission denied";
    }
    return String.valueOf(
        error instanceof FileSystemException e ? e.getReason() : error.getMessage());
  }

  /** An open file. Closing it without {@link #commit} leaves any earlier whole file as it was. */
  static final class Draft implements Closeable {
    final OutputStream stream;
    private final OutputStream file;
    private final @Nullable Path temporary;
    private final Path target;

    private Draft(OutputStream file, @Nullable Path temporary, Path target) {
      this.file = file;
      this.stream = new BufferedOutputStream(file, 1 << 16);
      this.temporary = temporary;
      this.target = target;
    }

    void commit() throws IOException {
      stream.close();
      if (temporary != null) {
        Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
      }
    }

    @Override
    public void close() throws IOException {
      if (temporary != null) {
        Files.deleteIfExists(temporary);
      }
      file.close();
    }
  }
}
