package io.kymo.processors.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import io.kymo.events.ProcessInfo;
import io.kymo.events.TuningDecision;
import io.kymo.events.TuningOutcome;
import io.kymo.events.TuningProblem;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Searches made-up surfaces of two outputs with 16 candidates each, whose optimum costs 1. */
class StudyTest {
  private static final ProcessInfo PROCESS = new ProcessInfo("id", "host", 1, "job", null, null, 0);
  private static final int RUNS = 30;

  private interface Surface {
    double cost(int x, int y, int context);
  }

  private record Request(Study study, List<Integer> choice, boolean isTrial) {
    static Request to(Study study) {
      Optional<List<Integer>> trial = study.next(List.of());
      return new Request(study, trial.orElse(study.verdict().choice()), trial.isPresent());
    }

    /** The defaults are 0. */
    int value(int output) {
      return choice.get(output) % TuningProblem.KEEP_DEFAULT;
    }

    void end(int context, TuningOutcome.Goal goal, double amount) {
      study.add(
          new TuningOutcome(
              PROCESS,
              context,
              0,
              choice,
              isTrial,
              TuningOutcome.Validity.VALID,
              goal,
              amount,
              context + 1,
              0),
          context == 0,
          1);
    }
  }

  private static double bowl(int x, int y, int bestX, int bestY) {
    return 1 + (Math.pow(x - bestX, 2) + Math.pow(y - bestY, 2)) / 32;
  }

  private static Surface surface(String kind, Random random) {
    int a = 2 + random.nextInt(13);
    int b = 2 + random.nextInt(13);
    int shuffle = 3 + 2 * random.nextInt(6);
    return switch (kind) {
      case "minima" ->
          (x, y, i) ->
              Math.min(
                  1 + 3 * (bowl(x, y, a, b) - 1), 0.35 + bowl(x, y, (a + 8) % 16, (b + 7) % 16));
      case "categorical" -> (x, y, i) -> (1 + (x * shuffle + a) % 16 * 0.15) * bowl(0, y, 0, b);
      case "cliff" -> (x, y, i) -> x > a ? 6 : bowl(0, y, 0, b) + (a - x) * 0.12;
      case "drifting" -> (x, y, i) -> i < 250 ? bowl(x, y, a, b) : bowl(x, y, (a + 7) % 16, b);
      case "flat" -> (x, y, i) -> 1;
      default -> (x, y, i) -> bowl(x, y, a, b);
    };
  }

  private static Study study(boolean firstIsOrdered) {
    List<String> values = IntStream.range(0, 16).mapToObj(String::valueOf).toList();
    List<TuningProblem.Output> outputs =
        List.of(
            new TuningProblem.Output("x", firstIsOrdered, values, "0", 0),
            new TuningProblem.Output("y", true, values, "0", 0));
    return new Study(
        new TuningProblem(PROCESS, 0, 0, List.of(), outputs, false),
        "x, y",
        Strategy.DEFAULT,
        null);
  }

  /** The mean cost of 500 contexts. The first is slow, and one in a hundred loses its core. */
  private static double run(Study study, Surface surface, double noise, Random random) {
    double sum = 0;
    for (int i = 0; i < 500; i++) {
      Request request = Request.to(study);
      double cost = surface.cost(request.value(0), request.value(1), i);
      double ns =
          2e5
              * cost
              * Math.exp(noise * random.nextGaussian())
              * (i == 0 ? 30 : random.nextInt(100) == 0 ? 3 : 1);
      request.end(i, TuningOutcome.Goal.TIME, ns);
      sum += cost;
    }
    return sum / 500;
  }

  @ParameterizedTest
  @CsvSource({
    "bowl, 0.05, 1.07",
    "minima, 0.05, 1.3",
    "categorical, 0.05, 1.15",
    "cliff, 0.05, 1.25",
    "bowl, 0.3, 1.25",
    "drifting, 0.05, 1.2"
  })
  void findsAGoodPointAtLittleCost(String kind, double noise, double limit) {
    Random random = new Random(1);
    double[] costs = new double[RUNS];
    for (int i = 0; i < RUNS; i++) {
      Study study = study(!kind.equals("categorical"));
      costs[i] = run(study, surface(kind, random), noise, random);
    }
    assertThat(Arrays.stream(costs).average().orElseThrow()).isLessThan(limit);
  }

  @Test
  void keepsTheDefaultWhereNothingIsBetter() {
    Random random = new Random(2);
    assertThat(
            Stream.generate(() -> study(true))
                .limit(RUNS)
                .peek(study -> run(study, surface("flat", random), 0.05, random)))
        .filteredOn(study -> study.verdict().state() == TuningDecision.State.DEFAULT)
        .hasSizeGreaterThan(RUNS * 8 / 10);
  }

  @Test
  void theGainsIntervalCoversTheTruth() {
    Random random = new Random(3);
    int covered = 0;
    for (int i = 0; i < RUNS; i++) {
      Study study = study(true);
      Surface surface = surface("bowl", random);
      run(study, surface, 0.05, random);
      Verdict verdict = study.verdict();
      double truth =
          1
              - surface.cost(
                      verdict.choice().get(0) % TuningProblem.KEEP_DEFAULT,
                      verdict.choice().get(1) % TuningProblem.KEEP_DEFAULT,
                      0)
                  / surface.cost(0, 0, 0);
      covered += Math.abs(verdict.gain() - truth) <= verdict.gainMargin() ? 1 : 0;
    }
    assertThat(covered).isGreaterThan(RUNS * 8 / 10);
  }

  /** The bowl less an offset, but for a stripe through the first trial that costs a penalty. */
  @ParameterizedTest
  @CsvSource({"1e6, 0", "NaN, 0", "9, 5"})
  void aDeclaredGoalMayBeHugeNegativeOrNoNumber(double penalty, double offset) {
    Study study = study(true);
    for (int i = 0; i < 700; i++) {
      Request request = Request.to(study);
      int x = request.value(0);
      double amount = x >= 6 && x <= 8 ? penalty : bowl(x, request.value(1), 13, 9) - offset;
      request.end(i, TuningOutcome.Goal.MINIMIZE, amount);
    }
    Verdict verdict = study.verdict();
    double cost = bowl(verdict.choice().get(0), verdict.choice().get(1), 13, 9);

    assertThat(cost).isLessThan(1.2);
    assertThat(verdict.gain())
        .isCloseTo(offset == 0 ? 1 - cost / bowl(0, 0, 13, 9) : Double.NaN, Offset.offset(0.001));
  }
}
