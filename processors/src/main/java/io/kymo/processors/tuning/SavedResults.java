package io.kymo.processors.tuning;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.events.TuningDecision;
import io.kymo.events.TuningOutcome;
import io.kymo.events.TuningProblem;
import io.kymo.events.codec.Labels;
import java.io.IOException;
import java.io.StringReader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * One application's results on one kind of hardware: a small text file for each problem. A file is
 * replaced whole, so jobs that run at once need no lock, which a shared file system may not have.
 */
final class SavedResults {
  private static final long FILE_LIMIT_BYTES = 16 << 20;

  private final Path folder;
  private final String hardware;

  SavedResults(Path root, String application, String hardware) {
    folder = root.resolve(safe(application)).resolve(safe(hardware));
    this.hardware = hardware;
  }

  /** A file's name that shows what it can of the text, and is its own. */
  private static String safe(String text) {
    String plain = text.replaceAll("[^A-Za-z0-9]+", "-");
    return plain.substring(0, Math.min(plain.length(), 60)) + "-" + digest(text);
  }

  private static String digest(String text) {
    CRC32C sum = new CRC32C();
    sum.update(text.getBytes(UTF_8));
    return Long.toHexString((sum.getValue() << 32) | (text.hashCode() & 0xffffffffL));
  }

  private Path fileOf(TuningProblem problem) {
    return folder.resolve(safe(problem.name()) + ".properties");
  }

  /** Changes when the program offers other candidates, or another default. */
  private static String fingerprint(TuningProblem problem) {
    StringJoiner all = new StringJoiner("\0");
    for (TuningProblem.Output output : problem.outputs()) {
      all.add(output.defaultValue()).add(String.join("\n", output.candidates()));
    }
    return digest(all.toString());
  }

  /** What was saved, if anything. An entry that cannot be used is removed, and the reason told. */
  Optional<Verdict> load(TuningProblem problem, Consumer<String> tell) {
    Path file = fileOf(problem);
    try {
      return Files.exists(file) ? Optional.of(read(file, problem)) : Optional.empty();
    } catch (IOException | IllegalArgumentException e) {
      boolean removed = file.toFile().delete();
      tell.accept(
          "The saved tuning in "
              + file
              + " was "
              + (removed ? "dropped" : "ignored")
              + ": "
              + (e instanceof IOException ? "it cannot be read" : e.getMessage())
              + ".");
      return Optional.empty();
    }
  }

  private static Verdict read(Path file, TuningProblem problem) throws IOException {
    Properties saved = new Properties();
    if (Files.size(file) > FILE_LIMIT_BYTES) {
      throw new IllegalArgumentException("it is too large");
    }
    saved.load(new StringReader(Files.readString(file)));
    if (!problem.name().equals(saved.getProperty("problem")) || !saved.containsKey("state")) {
      throw new IllegalArgumentException("it is damaged");
    } else if (!fingerprint(problem).equals(saved.getProperty("candidates", "").strip())) {
      throw new IllegalArgumentException("the program's candidates or defaults have changed");
    }
    List<Integer> choice = new ArrayList<>();
    for (TuningProblem.Output output : problem.outputs()) {
      String value = saved.getProperty("choice." + (choice.size() + 1), "");
      int index =
          Math.max(output.candidates().indexOf(value), output.candidates().indexOf(value.strip()));
      if (index < 0 && !value.equals(output.defaultValue())) {
        throw new IllegalArgumentException("'" + value + "' is no candidate of " + output.name());
      }
      choice.add(index < 0 ? TuningProblem.KEEP_DEFAULT : index);
    }
    boolean isFinal = !saved.getProperty("state").strip().equals("searching");
    return new Verdict(
        isFinal ? TuningDecision.State.SAVED : TuningDecision.State.SEARCHING,
        choice,
        number(saved, "gain"),
        number(saved, "gain_margin"),
        Math.log(number(saved, "time_ns")));
  }

  private static double number(Properties saved, String key) {
    try {
      return Double.parseDouble(saved.getProperty(key, "NaN"));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("its " + key + " is no number", e);
    }
  }

  void save(Study study, TuningDecision decision) throws IOException {
    Properties saved = new Properties();
    saved.setProperty("problem", decision.problem());
    saved.setProperty("hardware", hardware);
    saved.setProperty("state", Labels.of(decision.state()));
    saved.setProperty("candidates", fingerprint(study.problem));
    for (int i = 0; i < decision.choice().size(); i++) {
      saved.setProperty("choice." + (i + 1), decision.choice().get(i));
    }
    double timeNs =
        decision.goal() == TuningOutcome.Goal.TIME
            ? Math.rint(Math.exp(study.verdict().logCost()))
            : Double.NaN;
    Map.of("gain", decision.gain(), "gain_margin", decision.gainMargin(), "time_ns", timeNs)
        .forEach(
            (key, value) -> {
              if (!value.isNaN()) {
                saved.setProperty(key, Float.toString(value.floatValue()));
              }
            });
    Files.createDirectories(folder);
    Path draft =
        folder.resolve(
            "." + ProcessHandle.current().pid() + "-" + Long.toHexString(System.nanoTime()));
    try {
      try (Writer out = Files.newBufferedWriter(draft, StandardOpenOption.CREATE_NEW)) {
        saved.store(out, "Kymo's tuning of one problem");
      }
      Files.move(draft, fileOf(study.problem), StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
