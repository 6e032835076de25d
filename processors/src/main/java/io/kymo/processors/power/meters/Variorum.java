package io.kymo.processors.power.meters;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.events.Meter;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** The sockets' power as Variorum 0.6 to 0.8 gives it. */
final class Variorum implements Closeable {
  static final String LIBRARY = "libvariorum.so";

  private static final long PERIOD_NS = 500_000_000;
  private static final Duration START_LIMIT = Duration.ofSeconds(10);
  private static final Pattern SOCKET_KEY =
      Pattern.compile("(?:socket_(\\d{1,4})/|.*/)power_(cpu|mem)_watts(?:_socket_(\\d{1,4}))?");

  private final Process child;
  private final BufferedReader answers;

  /** Milliwatts, by the meter's name. */
  private Map<String, Long> latest = Map.of();

  private long askedNs = System.nanoTime() - PERIOD_NS;
  private String lastWords = "";

  Variorum(String library, String searchPath) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-XX:+SuppressFatalErrorMessage",
                "-XX:-CreateCoredumpOnCrash",
                "-Xmx32m",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                VariorumChild.class.getName(),
                library)
            .redirectErrorStream(true);
    builder
        .environment()
        .put("LD_LIBRARY_PATH", System.getProperty("java.home") + "/lib:" + searchPath);
    child = builder.start();
    answers = child.inputReader(UTF_8);
  }

  List<Found> find() {
    CompletableFuture<Void> watchdog =
        CompletableFuture.runAsync(
            this::close,
            CompletableFuture.delayedExecutor(START_LIMIT.toSeconds(), TimeUnit.SECONDS));
    try {
      List<Found> found = ask().keySet().stream().map(this::open).toList();
      if (found.isEmpty()) {
        throw new IOException("Variorum gives no power here" + lastWords);
      }
      return found;
    } catch (IOException e) {
      close();
      return List.of(
          Found.broken(
              Meter.of("variorum", Meter.Part.CPU, LIBRARY), String.valueOf(e.getMessage())));
    } finally {
      watchdog.cancel(false);
    }
  }

  private Found open(String name) {
    Meter.Part part =
        name.equals("node")
            ? Meter.Part.NODE
            : name.startsWith("cpu") ? Meter.Part.CPU : Meter.Part.MEMORY;
    Gauge gauge =
        PowerGauge.polling(
            Meter.of(name, part, "Variorum"), PERIOD_NS, () -> ask().getOrDefault(name, 0L));
    return new Found(
        gauge,
        part == Meter.Part.NODE ? -1 : Integer.parseInt(name.substring("cpu-".length())),
        "");
  }

  /** One answer serves all the meters. */
  private synchronized Map<String, Long> ask() throws IOException {
    if (System.nanoTime() - askedNs > PERIOD_NS / 2) {
      latest = parse(nextAnswer());
      askedNs = System.nanoTime();
    }
    return latest;
  }

  private String nextAnswer() throws IOException {
    try {
      child.getOutputStream().write('\n');
      child.getOutputStream().flush();
    } catch (IOException e) {
      // It has ended, and its last words say why.
    }
    for (String line; (line = answers.readLine()) != null; ) {
      if (line.startsWith(VariorumChild.ANSWER)) {
        return line.substring(VariorumChild.ANSWER.length());
      } else if (!line.isBlank() && !line.startsWith("\t")) {
        lastWords = ": " + line.substring(0, Math.min(line.length(), 200)).strip();
      }
    }
    throw new IOException("Variorum ended its process" + lastWords);
  }

  private static Map<String, Long> parse(String json) throws IOException {
    Map<String, Long> milliwatts = new TreeMap<>();
    try (JsonParser parser = new JsonFactory().createParser(ObjectReadContext.empty(), json)) {
      for (JsonToken token; (token = parser.nextToken()) != null; ) {
        if (token.isNumeric() && parser.getDoubleValue() > 0) {
          String key =
              parser.streamReadContext().getParent().currentName() + "/" + parser.currentName();
          Matcher part = SOCKET_KEY.matcher(key);
          String socket =
              !part.matches() ? null : part.group(1) != null ? part.group(1) : part.group(3);
          if (socket != null || key.endsWith("/power_node_watts")) {
            milliwatts.put(
                socket == null ? "node" : part.group(2) + "-" + socket,
                Math.round(1e3 * parser.getDoubleValue()));
          }
        }
      }
    } catch (JacksonException e) {
      throw new IOException("Variorum's answer is not JSON", e);
    }
    return milliwatts;
  }

  @Override
  public void close() {
    child.destroyForcibly();
  }
}
