package io.kymo.events.codec;

import io.kymo.events.ProcessInfo;
import io.kymo.events.TuningAnswer;
import io.kymo.events.TuningDecision;
import io.kymo.events.TuningOutcome;
import io.kymo.events.TuningProblem;
import java.util.List;
import java.util.stream.LongStream;

/** The fields of the tuning loop's events, each writer beside its reader. */
final class TuningFields {
  private TuningFields() {}

  static void writeProblem(FieldWriter out, TuningProblem problem) {
    out.number("problem", problem.number());
    out.objects(
        "inputs",
        problem.inputs(),
        (entry, input) -> {
          entry.text("name", input.name());
          entry.text("value", input.value());
          entry.optionalObject("bin", input.bin(), (bin, number) -> bin.number("number", number));
        });
    out.objects(
        "outputs",
        problem.outputs(),
        (entry, output) -> {
          entry.text("name", output.name());
          entry.flag("ordered", output.ordered());
          entry.texts("candidates", output.candidates());
          entry.text("default", output.defaultValue());
          entry.number("default_index", output.defaultIndex());
        });
    out.flag("built_in", problem.builtIn());
  }

  static TuningProblem readProblem(FieldReader in, ProcessInfo process, long timeNs) {
    return new TuningProblem(
        process,
        timeNs,
        in.index("problem"),
        in.objects(
            "inputs",
            entry ->
                new TuningProblem.Input(
                    entry.text("name"),
                    entry.text("value"),
                    entry.optionalObject("bin", bin -> (int) bin.number("number")))),
        in.objects(
            "outputs",
            entry ->
                new TuningProblem.Output(
                    entry.text("name"),
                    entry.flag("ordered"),
                    entry.texts("candidates"),
                    entry.text("default"),
                    entry.index("default_index"))),
        in.flag("built_in"));
  }

  static void writeOutcome(FieldWriter out, TuningOutcome outcome) {
    out.number("problem", outcome.problem());
    writeChoice(out, "choice", outcome.choice());
    out.flag("of_trial", outcome.ofTrial());
    out.choice("validity", outcome.validity());
    out.choice("goal", outcome.goal());
    out.real("amount", outcome.amount());
    out.number("requests", outcome.requests());
    out.number("waited_ns", outcome.waitedNs());
  }

  static TuningOutcome readOutcome(FieldReader in, ProcessInfo process, long timeNs) {
    return new TuningOutcome(
        process,
        timeNs,
        in.index("problem"),
        readChoice(in, "choice"),
        in.flag("of_trial"),
        in.choice("validity", TuningOutcome.Validity.class),
        in.choice("goal", TuningOutcome.Goal.class),
        in.real("amount"),
        in.amount("requests"),
        in.amount("waited_ns"));
  }

  static void writeAnswer(FieldWriter out, TuningAnswer answer) {
    out.number("problem", answer.problem());
    writeChoice(out, "best", answer.best());
    writeChoice(out, "trial", answer.trial());
    out.number("stride", answer.stride());
  }

  static TuningAnswer readAnswer(FieldReader in, ProcessInfo process, long timeNs) {
    return new TuningAnswer(
        process,
        timeNs,
        in.index("problem"),
        readChoice(in, "best"),
        readChoice(in, "trial"),
        in.index("stride"));
  }

  private static void writeChoice(FieldWriter out, String name, List<Integer> choice) {
    out.numbers(name, choice.stream().mapToLong(index -> index).toArray());
  }

  private static List<Integer> readChoice(FieldReader in, String name) {
    return LongStream.of(in.numbers(name)).mapToObj(index -> (int) index).toList();
  }

  static void writeDecision(FieldWriter out, TuningDecision decision) {
    out.text("problem", decision.problem());
    out.choice("state", decision.state());
    out.choice("goal", decision.goal());
    out.texts("defaults", decision.defaults());
    out.texts("choice", decision.choice());
    out.real("gain", decision.gain());
    out.real("gain_margin", decision.gainMargin());
    out.number("trials", decision.trials());
    out.number("search_ns", decision.searchNs());
  }

  static TuningDecision readDecision(FieldReader in, ProcessInfo process, long timeNs) {
    return new TuningDecision(
        process,
        timeNs,
        in.text("problem"),
        in.choice("state", TuningDecision.State.class),
        in.choice("goal", TuningOutcome.Goal.class),
        in.texts("defaults"),
        in.texts("choice"),
        in.real("gain"),
        in.real("gain_margin"),
        in.amount("trials"),
        in.amount("search_ns"));
  }
}
