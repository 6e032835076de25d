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

  /** After so many outcomes in a row that say nothing, the default stands. */
  private static final int USELESS_LIMIT = 2000;

  private static final int KEPT_TRIALS = 400;

  final TuningProblem problem;
  final String name;

  /** The choice that leaves each request its own default. */
  private final List<Integer> defaults = new ArrayList<>();

  /** Where the first request's defaults lie among the candidates. */
  private final List<Integer> defaultPoint = new ArrayList<>();

  private final Strategy strategy;
  private final Space space;
  private final List<Findings.Trial> history = new ArrayList<>();
  private CostScale scale = new CostScale(TuningOutcome.Goal.TIME);
  private boolean isGoalKnown;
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
  Study(TuningProblem problem, String name, Strategy strategy, @Nullable List<Integer> first) {
    this.problem = problem;
    this.name = name;
    this.strategy = strategy;
    for (TuningProblem.Output output : problem.outputs()) {
      defaultPoint.add(output.defaultIndex());
      defaults.add(problem.builtIn() ? output.defaultIndex() : TuningProblem.KEEP_DEFAULT);
    }
    space = new Space(problem.outputs());
    verdict = Verdict.unmeasured(TuningDecision.State.SEARCHING, defaults);
    search = startAt(first != null ? first : defaults);
  }

  private Strategy.Search startAt(List<Integer> choice) {
    List<Integer> point = withoutCandidatesAs(0, choice);
    return strategy.start(
        problem.outputs(), space.contains(point) ? point : space.centre(defaultPoint));
  }

  /** Goes on from an earlier run. Its verdict is searched again if it degrades. */
  void resume(Findings earlier) {
    scale = new CostScale(earlier.goal());
    if (earlier.verdict().state() == TuningDecision.State.SEARCHING) {
      earlier.trials().stream()
          .filter(trial -> space.contains(trial.point()))
          .forEach(trial -> learn(trial.point(), trial.amount()));
    } else {
      verdict = earlier.verdict();
      horizon = HORIZON_LIMIT;
      watch = new Watch(verdict.logCost(), 2); // runs differ more than moments of one run
    }
  }

  /** Keeps a saved choice, or else the default, whatever happens. */
  void freeze() {
    isFrozen = true;
    if (watch == null) {
      settle(Verdict.unmeasured(TuningDecision.State.DEFAULT, defaults));
    }
  }

  boolean isSettled() {
    return watch != null;
  }

  Verdict verdict() {
    return verdict;
  }

  /** The best that is known, whether or not it has beaten the default. */
  List<Integer> favourite() {
    return verdict.state() == TuningDecision.State.SEARCHING ? search.best() : verdict.choice();
  }

  int stride() {
    double ns =
        scale.goal == TuningOutcome.Goal.TIME ? Math.exp(verdict.logCost()) : WATCH_PERIOD_NS / 4;
    double usualNs = Double.isNaN(ns) && trials > 0 ? trialNs / (double) trials : ns;
    return isFrozen || needsFences
        ? 1 << 30
        : Integer.highestOneBit(
            (int)
                Math.max(
                    1, Math.min(4096, Double.isNaN(usualNs) ? 16 : WATCH_PERIOD_NS / usualNs)));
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
    if (!isGoalKnown && outcome.goal() != scale.goal && !isFrozen) {
      scale = new CostScale(outcome.goal());
      searchAnew(favourite(), defaults);
    }
    isGoalKnown = true;
    TuningOutcome.Validity validity = outcome.validity();
    boolean isTimed = outcome.goal() == TuningOutcome.Goal.TIME;
    needsFences |=
        isTimed
            && (validity == TuningOutcome.Validity.FENCED
                || validity == TuningOutcome.Validity.UNTIMED);
    boolean isValid =
        outcome.goal() == scale.goal
            && (validity == TuningOutcome.Validity.VALID
                || validity == TuningOutcome.Validity.FENCED);
    if (outcome.ofTrial() && isValid) {
      trials++;
      trialNs += isTimed ? outcome.amount() : 0;
    }
    useless = isValid ? 0 : useless + 1;
    if (isValid && !(isWarmUp && isTimed) && !isFrozen) {
      observe(outcome.choice(), outcome.amount());
    }
  }

  private void observe(List<Integer> choice, double amount) {
    learn(withoutCandidatesAs(0, choice), amount);
    double logCost = scale.logCost(amount);
    if (duel != null) {
      duel.observe(choice, logCost);
    }
    if (watch == null || !choice.equals(verdict.choice())) {
      return;
    } else if (watch.add(logCost)) {
      falseAlarms++;
      searchAnew(choice, choice);
    } else if (requests > 2 * horizon && horizon < HORIZON_LIMIT && !needsFences) {
      horizon = Math.min(HORIZON_LIMIT, requests);
      watch = search.next(horizon, List.of()).isPresent() ? null : watch;
    }
  }

  private void learn(List<Integer> point, double amount) {
    if (scale.admit(amount) && !history.isEmpty()) {
      search = startAt(point);
      history.forEach(trial -> search.observe(trial.point(), scale.logCost(trial.amount())));
      duel = null;
    }
    if (space.contains(point)) {
      search.observe(point, scale.logCost(amount));
      if (history.size() < KEPT_TRIALS) {
        history.add(new Findings.Trial(point, amount));
      }
    }
  }

  private void searchAnew(List<Integer> first, List<Integer> meanwhile) {
    search = startAt(first);
    verdict = Verdict.unmeasured(TuningDecision.State.SEARCHING, meanwhile);
    history.clear();
    requests = 0;
    horizon = LEAST_HORIZON;
    duel = null;
    watch = null;
  }

  /** An output without candidates is 0 in a point, and keeps its default in a choice. */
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
    if (best.equals(defaultPoint) || useless > USELESS_LIMIT) {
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
    double advantage = problem.builtIn() ? Double.NaN : decided.advantage();
    double margin =
        (scale.gain(advantage + decided.margin()) - scale.gain(advantage - decided.margin())) / 2;
    return new Verdict(
        TuningDecision.State.TUNED,
        decided.challenger,
        scale.gain(advantage),
        margin,
        decided.ofChallenger.median());
  }

  private void settle(Verdict found) {
    falseAlarms = found.choice().equals(verdict.choice()) ? falseAlarms : 0;
    verdict = found;
    watch = new Watch(found.logCost(), falseAlarms);
  }

  /** A verdict stands while a long job searches further. */
  Findings findings() {
    return verdict.state() == TuningDecision.State.SEARCHING
        ? new Findings(
            scale.goal, Verdict.unmeasured(verdict.state(), favourite()), List.copyOf(history))
        : new Findings(scale.goal, verdict, List.of());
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
        name,
        verdict.state(),
        scale.goal,
        problem.builtIn() ? List.of() : problem.values(defaults),
        problem.values(favourite()),
        verdict.gain(),
        verdict.gainMargin(),
        trials,
        Math.round(Math.max(0, extraNs)) + waitedNs);
  }
}
