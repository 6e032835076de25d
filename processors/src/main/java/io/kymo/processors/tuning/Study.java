package io.kymo.processors.tuning;

import io.kymo.events.ProcessInfo;
import io.kymo.events.TuningDecision;
import io.kymo.events.TuningOutcome;
import io.kymo.events.TuningProblem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One problem, for all the processes that have it: search, duel with the default, watch, and again.
 */
final class Study {
  /** Requests are taken to go on for as long again as they have, within these bounds. */
  private static final long LEAST_HORIZON = 400;

  private static final long HORIZON_LIMIT = 30_000;

  /** A settled choice is measured about this often. */
  private static final double WATCH_PERIOD_NS = 500_000;

  /** After so many outcomes in a row that say nothing, the best so far stands. */
  private static final int USELESS_LIMIT = 2000;

  final TuningProblem problem;
  final List<Integer> defaults = new ArrayList<>();

  private final Strategy strategy;
  private final Space space;
  private final CostScale scale = new CostScale();
  private Strategy.Search search;
  private @Nullable Duel duel;
  private @Nullable Watch watch;
  private Verdict verdict;
  private boolean isFrozen;
  private boolean needsFences;
  private long requests;
  private long horizon = LEAST_HORIZON;
  private int falseAlarms;
  private int useless;
  private long trials;
  private double trialNs;
  private long waitedNs;

  /** Before any search, which starts at {@code first} if that is given. */
  Study(TuningProblem problem, Strategy strategy, @Nullable List<Integer> first) {
    this.problem = problem;
    this.strategy = strategy;
    problem.outputs().forEach(output -> defaults.add(output.defaultIndex()));
    space = new Space(problem.outputs());
    verdict = Verdict.unmeasured(TuningDecision.State.SEARCHING, defaults);
    search =
        strategy.start(
            problem.outputs(),
            first != null
                ? first
                : problem.builtIn() && space.contains(defaults)
                    ? defaults
                    : space.centre(defaults));
  }

  /** Takes a verdict as it is. Unless frozen, it is searched again if it degrades. */
  void adopt(Verdict given, boolean frozen) {
    verdict = given;
    isFrozen = frozen;
    horizon = HORIZON_LIMIT;
    watch = new Watch(given.logCost(), 2); // runs differ more than moments of one run
  }

  boolean isSettled() {
    return watch != null;
  }

  Verdict verdict() {
    return verdict;
  }

  /** The best that is known, whether or not it has beaten the default. */
  List<Integer> favourite() {
    return isSettled() ? verdict.choice() : search.best();
  }

  int stride() {
    double ns =
        scale.goal == TuningOutcome.Goal.TIME ? Math.exp(verdict.logCost()) : WATCH_PERIOD_NS / 4;
    return isFrozen || needsFences
        ? 1 << 30
        : Integer.highestOneBit(
            (int) Math.max(1, Math.min(4096, Double.isNaN(ns) ? 1 : WATCH_PERIOD_NS / ns)));
  }

  /**
   * Takes an outcome.
   *
   * @param isWarmUp whether it is its process's first, whose time says little
   * @param newRequests since that process's previous outcome
   */
  void add(TuningOutcome outcome, boolean isWarmUp, long newRequests) {
    requests += newRequests;
    waitedNs += outcome.waitedNs();
    boolean isTimed = outcome.goal() == TuningOutcome.Goal.TIME;
    needsFences |=
        isTimed
            && (outcome.validity() == TuningOutcome.Validity.FENCED
                || outcome.validity() == TuningOutcome.Validity.UNTIMED);
    boolean isValid =
        outcome.validity() == TuningOutcome.Validity.VALID
            || outcome.validity() == TuningOutcome.Validity.FENCED;
    if (outcome.ofTrial() && isValid) {
      trials++;
      trialNs += isTimed ? outcome.amount() : 0;
    }
    useless = isValid ? 0 : useless + 1;
    if (isValid && !(isWarmUp && isTimed) && !isFrozen) {
      observe(outcome.choice(), scale.logCost(outcome));
    }
  }

  private void observe(List<Integer> choice, double logCost) {
    List<Integer> point = pointOf(choice);
    if (space.contains(point)) {
      search.observe(point, logCost);
    }
    if (duel != null) {
      duel.observe(choice, logCost);
    }
    if (watch == null || !choice.equals(verdict.choice())) {
      return;
    } else if (watch.add(logCost)) {
      search =
          strategy.start(problem.outputs(), space.contains(point) ? point : space.centre(defaults));
      falseAlarms++;
      requests = 0;
      horizon = LEAST_HORIZON;
      duel = null;
      watch = null;
    } else if (requests > 2 * horizon && horizon < HORIZON_LIMIT && !needsFences) {
      horizon = Math.min(HORIZON_LIMIT, requests);
      watch = search.next(horizon, List.of()).isPresent() ? null : watch;
    }
  }

  /** An output without candidates has one point, which keeps its default. */
  private List<Integer> pointOf(List<Integer> choice) {
    return withoutCandidatesAs(0, choice);
  }

  private List<Integer> withoutCandidatesAs(int index, List<Integer> choice) {
    List<Integer> mapped = new ArrayList<>(choice);
    for (int i = 0; i < mapped.size(); i++) {
      if (problem.outputs().get(i).candidates().isEmpty()) {
        mapped.set(i, index);
      }
    }
    return mapped;
  }

  /** The next trial; none if it has settled, which this may decide. */
  Optional<List<Integer>> next(Collection<List<Integer>> pending) {
    if (watch != null) {
      return Optional.empty();
    }
    boolean isDuelling = duel != null && duel.next().isPresent();
    Optional<List<Integer>> point =
        isDuelling || useless > USELESS_LIMIT ? Optional.empty() : search.next(horizon, pending);
    if (point.isPresent()) {
      return point.map(next -> withoutCandidatesAs(TuningProblem.KEEP_DEFAULT, next));
    }
    List<Integer> best =
        isDuelling && duel != null
            ? duel.challenger
            : withoutCandidatesAs(TuningProblem.KEEP_DEFAULT, search.best());
    if (best.equals(defaults) || useless > USELESS_LIMIT) {
      duel = null;
      settle(Verdict.unmeasured(TuningDecision.State.DEFAULT, defaults));
      return Optional.empty();
    }
    duel = duel != null && duel.challenger.equals(best) ? duel : new Duel(best, defaults);
    Optional<List<Integer>> trial = duel.next();
    if (trial.isEmpty()) {
      settle(judge(duel));
    }
    return trial;
  }

  private Verdict judge(Duel decided) {
    if (!decided.isWon()) {
      return Verdict.unmeasured(TuningDecision.State.DEFAULT, defaults);
    }
    double gain = problem.builtIn() ? Double.NaN : scale.gain(decided.advantage());
    double margin =
        problem.builtIn()
            ? Double.NaN
            : (scale.gain(decided.advantage() + decided.margin())
                    - scale.gain(decided.advantage() - decided.margin()))
                / 2;
    return new Verdict(
        TuningDecision.State.TUNED,
        decided.challenger,
        gain,
        margin,
        decided.ofChallenger.median());
  }

  private void settle(Verdict found) {
    falseAlarms = found.choice().equals(verdict.choice()) ? falseAlarms : 0;
    verdict = found;
    watch = new Watch(found.logCost(), falseAlarms);
  }

  TuningDecision decision(ProcessInfo process, long timeNs) {
    double usualNs = Math.exp(watch != null ? watch.usualLogCost() : verdict.logCost());
    double extraNs =
        scale.goal == TuningOutcome.Goal.TIME && !Double.isNaN(usualNs)
            ? trialNs - (double) trials * usualNs
            : 0;
    return new TuningDecision(
        process,
        timeNs,
        problem.name(),
        isSettled() ? verdict.state() : TuningDecision.State.SEARCHING,
        scale.goal,
        problem.builtIn() ? List.of() : valuesOf(defaults),
        valuesOf(isSettled() ? verdict.choice() : search.best()),
        isSettled() ? verdict.gain() : Double.NaN,
        isSettled() ? verdict.gainMargin() : Double.NaN,
        trials,
        Math.round(Math.max(0, extraNs)) + waitedNs);
  }

  private List<String> valuesOf(List<Integer> choice) {
    List<String> values = new ArrayList<>();
    for (int i = 0; i < choice.size(); i++) {
      values.add(problem.outputs().get(i).value(choice.get(i)));
    }
    return values;
  }
}
