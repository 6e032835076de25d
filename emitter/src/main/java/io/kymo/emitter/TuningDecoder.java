package io.kymo.emitter;

import io.kymo.events.TuningOutcome;
import io.kymo.events.TuningProblem;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** Decodes the records of problems and outcomes, as problems.c and tuning.c write them. */
final class TuningDecoder {
  private static final int REAL = 0;
  private static final int TEXT = 2;
  private static final int TYPE_BITS = 3;
  private static final int ORDERED = 4;
  private static final int BINNED = 8;

  private static final int OF_TRIAL = 1;
  private static final int DISTURBED = 2;
  private static final int FENCED = 4;
  private static final int UNTIMED = 8;
  private static final int MINIMIZES = 16;
  private static final int MAXIMIZES = 32;

  /** The bin of 1. */
  private static final int UNIT_BIN = 2046;

  private static final MathContext SHOWN_DIGITS = new MathContext(12);

  private final Pairer pairer;
  private final long monotonicToEventNs;

  TuningDecoder(Pairer pairer, long monotonicToEventNs) {
    this.pairer = pairer;
    this.monotonicToEventNs = monotonicToEventNs;
  }

  void decodeProblem(Payload texts) {
    Payload numbers = texts.take(texts.number());
    int number = (int) Objects.checkIndex(numbers.number(), AnswerTable.PROBLEM_LIMIT);
    boolean builtIn = numbers.number() != 0;
    long inputCount = numbers.number();
    long outputCount = 1 + Objects.checkIndex(numbers.number() - 1, AnswerTable.OUTPUT_LIMIT);
    List<TuningProblem.Input> inputs = new ArrayList<>();
    while (inputs.size() < inputCount) {
      inputs.add(readInput(numbers, texts));
    }
    inputs.sort(
        Comparator.comparing(TuningProblem.Input::name).thenComparing(TuningProblem.Input::value));
    List<TuningProblem.Output> outputs = new ArrayList<>();
    while (outputs.size() < outputCount) {
      outputs.add(readOutput(numbers, texts));
    }
    pairer.ledger.add(
        new TuningProblem(
            pairer.ledger.process, pairer.tickedNs(), number, inputs, outputs, builtIn));
  }

  private static TuningProblem.Input readInput(Payload numbers, Payload texts) {
    String name = texts.text();
    long form = numbers.number();
    if ((form & BINNED) == 0) {
      return new TuningProblem.Input(name, readValue(form, numbers, texts), null);
    }
    int bin = (int) numbers.number();
    String sign = bin < 0 ? "-" : "";
    String range = sign + edge(Math.abs(bin), form) + ".." + sign + edge(Math.abs(bin) + 1, form);
    return new TuningProblem.Input(name, bin == 0 ? "0" : range, bin);
  }

  private static String edge(int bin, long form) {
    double edge = Math.min(Double.MAX_VALUE, Math.pow(2, (bin - UNIT_BIN) / 2.0));
    return (form & TYPE_BITS) == REAL
        ? BigDecimal.valueOf(edge).round(new MathContext(3)).stripTrailingZeros().toString()
        : Long.toString((long) Math.ceil(edge));
  }

  private static TuningProblem.Output readOutput(Payload numbers, Payload texts) {
    String name = texts.text();
    long form = numbers.number();
    long defaultIndex = numbers.number();
    long count = numbers.number();
    String defaultValue = readValue(form, numbers, texts);
    List<String> candidates = new ArrayList<>();
    while (candidates.size() < count) {
      candidates.add(readValue(form, numbers, texts));
    }
    boolean isCandidate = defaultIndex >= 0 && defaultIndex < count;
    return new TuningProblem.Output(
        name,
        (form & ORDERED) != 0,
        candidates,
        defaultValue,
        isCandidate ? (int) defaultIndex : TuningProblem.KEEP_DEFAULT);
  }

  private static String readValue(long form, Payload numbers, Payload texts) {
    if ((form & TYPE_BITS) == TEXT) {
      return texts.text();
    }
    long bits = numbers.number();
    double real = Double.longBitsToDouble(bits);
    return (form & TYPE_BITS) != REAL
        ? Long.toString(bits)
        : Double.toString(
            Double.isFinite(real) ? new BigDecimal(real, SHOWN_DIGITS).doubleValue() : real);
  }

  void decodeOutcome(Payload in) {
    int problem = (int) Objects.checkIndex(in.number(), AnswerTable.PROBLEM_LIMIT);
    long flags = in.number();
    long startNs = in.number();
    long endNs = in.number();
    long waitedNs = in.bytes();
    long requests = in.bytes();
    double declared = Double.longBitsToDouble(in.number());
    List<Integer> choice = new ArrayList<>();
    while (in.remainingWords() > 0) {
      choice.add((int) in.number() & TuningProblem.KEEP_DEFAULT);
    }
    TuningOutcome.Goal goal =
        (flags & MAXIMIZES) != 0
            ? TuningOutcome.Goal.MAXIMIZE
            : (flags & MINIMIZES) != 0 ? TuningOutcome.Goal.MINIMIZE : TuningOutcome.Goal.TIME;
    double amount =
        goal == TuningOutcome.Goal.TIME ? (double) Math.max(1, endNs - startNs) : declared;
    pairer.ledger.add(
        new TuningOutcome(
            pairer.ledger.process,
            startNs + monotonicToEventNs,
            problem,
            choice,
            (flags & OF_TRIAL) != 0,
            validity(flags, goal),
            goal,
            Double.isFinite(amount) ? amount : Double.NaN,
            requests,
            waitedNs));
  }

  private static TuningOutcome.Validity validity(long flags, TuningOutcome.Goal goal) {
    if ((flags & DISTURBED) != 0) {
      return TuningOutcome.Validity.DISTURBED;
    } else if ((flags & UNTIMED) != 0 && goal == TuningOutcome.Goal.TIME) {
      return TuningOutcome.Validity.UNTIMED;
    }
    return (flags & FENCED) != 0 ? TuningOutcome.Validity.FENCED : TuningOutcome.Validity.VALID;
  }
}
