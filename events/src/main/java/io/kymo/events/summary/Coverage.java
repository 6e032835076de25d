package io.kymo.events.summary;

import io.kymo.events.ProcessInfo;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How much of one job a summary holds.
 *
 * @param ranks the distinct ranks seen, or the processes where there are no ranks
 * @param jobRanks the size of the whole job, where its launcher stated it
 */
public record Coverage(String job, int ranks, @Nullable Integer jobRanks, int hosts) {

  public boolean isPartial() {
    return jobRanks != null && ranks < jobRanks;
  }

  /** One entry per job, by name. */
  public static List<Coverage> ofEach(List<ProcessInfo> processes) {
    Map<String, List<ProcessInfo>> jobs = new TreeMap<>();
    for (ProcessInfo process : processes) {
      jobs.computeIfAbsent(process.job(), job -> new ArrayList<>()).add(process);
    }
    return jobs.entrySet().stream().map(job -> of(job.getKey(), job.getValue())).toList();
  }

  private static Coverage of(String job, List<ProcessInfo> processes) {
    Set<Object> ranks = new HashSet<>();
    Set<String> hosts = new HashSet<>();
    Integer jobRanks = null;
    for (ProcessInfo process : processes) {
      ranks.add(process.rank() != null ? process.rank() : process.id());
      hosts.add(process.host());
      jobRanks = process.ranks() != null ? process.ranks() : jobRanks;
    }
    return new Coverage(job, ranks.size(), jobRanks, hosts.size());
  }
}
