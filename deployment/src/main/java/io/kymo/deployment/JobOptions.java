package io.kymo.deployment;

import io.kymo.deployment.config.Assignment;
import io.kymo.deployment.config.ConfigException;
import io.kymo.deployment.config.OptionText;
import io.kymo.emitter.Job;
import io.kymo.emitter.Overflow;
import io.kymo.emitter.TimingPolicy;
import io.kymo.emitter.ToolArguments;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ParameterException;

/** One job's options: its collector's, under those that its first process gives itself. */
final class JobOptions {
  private final boolean standing;
  private final List<String> mistakes;
  private volatile Options options;
  private @Nullable String firstArguments;

  /**
   * Starts with the collector's.
   *
   * @param mistakes those that were found in them
   */
  JobOptions(Options ofCollector, boolean standing, List<String> mistakes) {
    options = ofCollector;
    this.standing = standing;
    this.mistakes = new ArrayList<>(mistakes);
  }

  /** Final once the job's first process has its terms. */
  Options get() {
    return options;
  }

  /** For each member as it joins; null stands for a {@code kymo run}. */
  Job.Terms termsFor(@Nullable ToolArguments arguments) {
    if (arguments == null) {
      return terms(standing ? Map.of() : exported(), List.of());
    }
    OptionText text =
        arguments.text().isEmpty()
            ? null
            : new OptionText(
                arguments.text(),
                OptionParser.allOptions(),
                Wiring.BUILT_IN,
                arguments.shared() || !options.plugins.tools.isEmpty());
    if (firstArguments == null) {
      firstArguments = arguments.text();
      if (text != null) {
        adopt(text, Path.of(arguments.folder()));
      }
      if (!standing && !options.plugins.load().isEmpty()) {
        Printouts.keep();
      }
    }
    List<String> notices = new ArrayList<>(mistakes.stream().flatMap(String::lines).toList());
    if (!arguments.text().isEmpty() && !arguments.text().equals(firstArguments)) {
      notices.add(
          "A later program's tool arguments were ignored: the job's first one sets its options.");
    }
    Map<String, String> answer = new LinkedHashMap<>();
    answer.put("KYMO_TOOL", options.variables().getOrDefault("KYMO_TOOL", ""));
    if (options.tune != null && options.tune != JobTuning.Mode.OFF) {
      answer.put("KYMO_RUN_TUNE", "wanted");
    }
    if (text != null) {
      answer.put("KYMO_RUN_REST", text.forOtherTools());
    }
    notices.forEach(line -> answer.put("KYMO_RUN_MISTAKE" + answer.size(), Messages.oneLine(line)));
    return terms(answer, notices);
  }

  private Job.Terms terms(Map<String, String> environment, List<String> notices) {
    return new Job.Terms(
        Objects.requireNonNullElse(options.overflow, Overflow.BLOCK),
        Objects.requireNonNullElse(options.timing, TimingPolicy.AUTO),
        environment,
        notices,
        options.timingBudget == null
            ? Job.Terms.DEFAULT_TIMING_BUDGET
            : options.timingBudget.share());
  }

  /** A {@code kymo run} inside this one, with options of its own, must not write the same files. */
  private Map<String, String> exported() {
    Map<String, String> variables = new LinkedHashMap<>(options.variables());
    variables.put("KYMO_RUN_OPTIONS", String.join(" ", variables.keySet()));
    return variables;
  }

  private void adopt(OptionText text, Path folder) {
    mistakes.addAll(text.mistakes());
    Map<String, String> variables = new LinkedHashMap<>(options.variables());
    Set<String> replaced = new HashSet<>(Set.of("KYMO_KAFKA_PROPERTY")); // adds up, key by key
    for (Assignment given : text.assignments()) {
      String name = Assignment.variable(given.option());
      attempt(
          given.place(),
          () -> {
            String value = given.resolvedIn(folder).value();
            Options.parse(List.of(given.option().longestName() + "=" + value), Map.of())
                .checkAlone();
            if (replaced.add(name) || !given.option().isMultiValue()) {
              variables.remove(name);
            }
            variables.merge(name, value, (a, b) -> a + Assignment.separator(given.option()) + b);
          });
    }
    if (!variables.equals(options.variables())) {
      attempt(
          "ignoring the program's tool arguments",
          () -> {
            Options adopted = Options.parse(List.of(), variables);
            adopted.checkForCollector();
            adopted.plugins.loadOrKeep(options.plugins, mistakes);
            options = adopted;
          });
    }
  }

  private void attempt(String place, Runnable step) {
    try {
      step.run();
    } catch (ParameterException e) {
      mistakes.add(place + ": " + OptionParser.describe(e));
    } catch (UsageException | ConfigException | InvalidPathException e) {
      mistakes.add(place + ": " + e.getMessage());
    }
  }
}
