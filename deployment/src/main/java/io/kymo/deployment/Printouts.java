package io.kymo.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.sinks.console.Units;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.HashSet;
import java.util.Set;

/**
 * Keeps what the user's code prints in a collector that has no terminal, for the report's reader.
 */
final class Printouts extends OutputStream {
  private static final int LIMIT_BYTES = 64 << 10;
  private static final Printouts KEPT = new Printouts();

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private long leftOutBytes;

  private Printouts() {}

  static void keep() {
    PrintStream stream = new PrintStream(KEPT, true, UTF_8);
    System.setOut(stream);
    System.setErr(stream);
  }

  /** What has been printed since the last call, under a heading; empty if nothing. */
  static String take() {
    return KEPT.drain();
  }

  private synchronized String drain() {
    StringBuilder text = new StringBuilder();
    Set<String> frames = new HashSet<>(); // a stack overflow repeats one a thousand times
    bytes
        .toString(UTF_8)
        .lines()
        .filter(line -> !line.startsWith("\tat ") || frames.add(line))
        .forEach(line -> text.append("  " + Messages.oneLine(line) + "\n"));
    if (leftOutBytes > 0) {
      text.append("  ... and " + Units.bytes(leftOutBytes) + " more\n");
    }
    bytes.reset();
    leftOutBytes = 0;
    return text.isEmpty() ? "" : "\nPrinted by your processors and sinks\n" + text;
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] more, int offset, int length) {
    int kept = Math.min(length, LIMIT_BYTES - bytes.size());
    bytes.write(more, offset, kept);
    leftOutBytes += length - kept;
  }
}
