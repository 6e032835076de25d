package io.kymo.events.summary;

import io.kymo.events.Counts;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessState;
import io.kymo.events.Tick;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Some processes of one job, merged. Unlike a {@link Summary} it keeps nothing per process but the
 * rank and host, so that many parts of a large job can be sent around and merged again.
 *
 * @param ranks the distinct ranks seen
 * @param jobRanks the size of the whole job, where its launcher stated it
 * @param states how many processes are in each state
 * @param startSeconds the Unix time at which the first process started
 * @param endSeconds the Unix time up to which the latest is known
 * @param rows costliest first
 */
public record JobTotals(
    String job,
    Set<String> commands,
    Set<String> hosts,
    Set<Integer> ranks,
    @Nullable Integer jobRanks,
    Map<ProcessState, Integer> states,
    long startSeconds,
    long endSeconds,
    Counts counts,
    List<MergedRow> rows,
    EnergyTotals energy) {

  public JobTotals {
    commands = Set.copyOf(commands);
    hosts = Set.copyOf(hosts);
    ranks = Set.copyOf(ranks);
    states = Map.copyOf(states);
    rows = List.copyOf(rows);
  }

  public static JobTotals of(ProcessSummary summary) {
    ProcessInfo process = summary.process();
    return new JobTotals(
        process.job(),
        summary.command().isEmpty() ? Set.of() : Set.of(summary.command()),
        Set.of(process.host()),
        process.rank() == null ? Set.of() : Set.of(process.rank()),
        process.ranks(),
        Map.of(summary.state(), 1),
        process.epochSeconds() + summary.timing().timeNs() / Tick.PERIOD_NS,
        process.epochSeconds() + summary.timing().endNs() / Tick.PERIOD_NS,
        summary.timing().counts(),
        RowMerger.merge(List.of(summary)),
        EnergyTotals.of(summary.energy()).withoutHosts());
  }

  /** Merges one or more parts, of which no two hold the same process. */
  public static JobTotals merge(List<JobTotals> parts) {
    Set<String> commands = new HashSet<>();
    Set<String> hosts = new HashSet<>();
    Set<Integer> ranks = new HashSet<>();
    Map<ProcessState, Integer> states = new EnumMap<>(ProcessState.class);
    Integer jobRanks = null;
    long startSeconds = Long.MAX_VALUE;
    long endSeconds = Long.MIN_VALUE;
    Counts counts = Counts.NONE;
    for (JobTotals part : parts) {
      commands.addAll(part.commands);
      hosts.addAll(part.hosts);
      ranks.addAll(part.ranks);
      part.states.forEach((state, count) -> states.merge(state, count, Integer::sum));
      jobRanks = part.jobRanks != null ? part.jobRanks : jobRanks;
      startSeconds = Math.min(startSeconds, part.startSeconds);
      endSeconds = Math.max(endSeconds, part.endSeconds);
      counts = counts.plus(part.counts);
    }
    return new JobTotals(
        parts.get(0).job,
        commands,
        hosts,
        ranks,
        jobRanks,
        states,
        startSeconds,
        endSeconds,
        counts,
        RowMerger.mergeParts(parts),
        EnergyTotals.merge(parts.stream().map(JobTotals::energy).toList()));
  }

  public int processes() {
    return states.values().stream().mapToInt(Integer::intValue).sum();
  }

  public Coverage coverage() {
    return new Coverage(job, ranks.isEmpty() ? processes() : ranks.size(), jobRanks, hosts.size());
  }

  /** Running while any process is, or a rank has yet to be heard of; else aborted if any was. */
  public ProcessState state() {
    if (states.containsKey(ProcessState.RUNNING)) {
      return ProcessState.RUNNING;
    } else if (states.containsKey(ProcessState.ABORTED)) {
      return ProcessState.ABORTED;
    }
    return coverage().isPartial() ? ProcessState.RUNNING : ProcessState.FINISHED;
  }
}
