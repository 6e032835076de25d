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
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

  private Path fileOf(Study study) {
    return folder.resolve(safe(study.name) + ".properties");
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
  Optional<Findings> load(Study study, Consumer<String> tell) {
    Path file = fileOf(study);
    try {
      return Files.exists(file) ? Optional.of(read(file, study)) : Optional.empty();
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

  private static Findings read(Path file, Study study) throws IOException {
    Properties saved = new Properties();
    require(Files.size(file) <= FILE_LIMIT_BYTES, "it is too large");
    saved.load(new StringReader(Files.readString(file)));
    require(study.name.equals(saved.getProperty("problem")), "it is damaged");
    require(
        fingerprint(study.problem).equals(saved.getProperty("candidates", "").strip()),
        "the program's candidates or defaults have changed");
    TuningDecision.State state = choice(saved, "state", TuningDecision.State.values());
    TuningOutcome.Goal goal = choice(saved, "goal", TuningOutcome.Goal.values());
    List<Integer> choice = new ArrayList<>();
    for (TuningProblem.Output output : study.problem.outputs()) {
      String value = saved.getProperty("choice." + (choice.size() + 1), "");
      int index =
          Math.max(output.candidates().indexOf(value), output.candidates().indexOf(value.strip()));
      require(
          index >= 0 || value.equals(output.defaultValue()),
          "'" + value + "' is no candidate of " + output.name());
      boolean keeps =
          state == TuningDecision.State.DEFAULT
              && !study.problem.builtIn()
              && value.equals(output.defaultValue());
      choice.add(index < 0 || keeps ? TuningProblem.KEEP_DEFAULT : index);
    }
    Verdict verdict =
        new Verdict(
            state == TuningDecision.State.SEARCHING ? state : TuningDecision.State.SAVED,
            choice,
            positive(saved, "gain"),
            positive(saved, "gain_margin"),
            Math.log(positive(saved, "time_ns")));
    return new Findings(goal, verdict, readTrials(saved.getProperty("trials", ""), choice.size()));
  }

  /** Each is its candidates' indexes and its amount, with commas between. */
  private static List<Findings.Trial> readTrials(String text, int outputs) {
    List<Findings.Trial> trials = new ArrayList<>();
    for (String trial : text.isBlank() ? new String[0] : text.strip().split(" +", -1)) {
      require(
          trial.matches("(\\d{1,4},){" + outputs + "}(NaN|-?\\d+\\.\\d+(E-?\\d{1,2})?)"),
          "its trials are damaged");
      String[] fields = trial.split(",", -1);
      trials.add(
          new Findings.Trial(
              Stream.of(fields).limit(outputs).map(Integer::valueOf).toList(),
              Double.parseDouble(fields[outputs])));
    }
    return trials;
  }

  private static <E extends Enum<E>> E choice(Properties saved, String key, E[] values) {
    String text = saved.getProperty(key, "").strip();
    return Stream.of(values)
        .filter(value -> value.name().equalsIgnoreCase(text))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("its " + key + " is unknown"));
  }

  /** NaN if it is absent. */
  private static double positive(Properties saved, String key) {
    String text = saved.getProperty(key, "").strip();
    require(
        text.isEmpty()
            || (text.matches("\\d{1,20}(\\.\\d+)?([eE]-?\\d{1,2})?")
                && Double.parseDouble(text) > 0),
        "its " + key + " is no positive number");
    return text.isEmpty() ? Double.NaN : Double.parseDouble(text);
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  void save(Study study) throws IOException {
    Findings findings = study.findings();
    Verdict verdict = findings.verdict();
    Properties saved = new Properties();
    saved.setProperty("problem", study.name);
    saved.setProperty("hardware", hardware);
    saved.setProperty("state", Labels.of(verdict.state()));
    saved.setProperty("goal", Labels.of(findings.goal()));
    saved.setProperty("candidates", fingerprint(study.problem));
    List<String> values = study.problem.values(verdict.choice());
    for (int i = 0; i < values.size(); i++) {
      saved.setProperty("choice." + (i + 1), values.get(i));
    }
    double timeNs =
        findings.goal() == TuningOutcome.Goal.TIME
            ? Math.rint(Math.exp(verdict.logCost()))
            : Double.NaN;
    Map.of("gain", verdict.gain(), "gain_margin", verdict.gainMargin(), "time_ns", timeNs)
        .forEach(
            (key, value) -> {
              if (value.floatValue() > 0 && Float.isFinite(value.floatValue())) {
                saved.setProperty(key, Float.toString(value.floatValue()));
              }
            });
    if (!findings.trials().isEmpty()) {
      saved.setProperty(
          "trials",
          findings.trials().stream()
              .map(
                  trial ->
                      trial.point().stream().map(index -> index + ",").collect(Collectors.joining())
                          + (Math.abs(trial.amount()) > Float.MAX_VALUE
                              ? Float.NaN
                              : (float) trial.amount()))
              .collect(Collectors.joining(" ")));
    }
    Files.createDirectories(folder);
    Path draft =
        folder.resolve(
            "." + ProcessHandle.current().pid() + "-" + Long.toHexString(System.nanoTime()));
    try {
      try (Writer out = Files.newBufferedWriter(draft, StandardOpenOption.CREATE_NEW)) {
        saved.store(out, "Kymo's tuning of one problem");
      }
      Files.move(draft, fileOf(study), StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
