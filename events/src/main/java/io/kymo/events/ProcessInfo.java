package io.kymo.events;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Which process of which job.
 *
 * @param id tells it from every other process, even one with the same host and pid
 * @param job the same on every node of the job
 * @param rank absent without a launcher
 * @param ranks the size of the whole job, where the launcher states it
 * @param epochSeconds the Unix time from which its events count; shared by a job's processes on one
 *     node
 */
public record ProcessInfo(
    String id,
    String host,
    long pid,
    String job,
    @Nullable Integer rank,
    @Nullable Integer ranks,
    long epochSeconds) {

  // Processes are keys on hot paths, and the generated methods are slow to link.
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof ProcessInfo that
            && id.equals(that.id)
            && host.equals(that.host)
            && pid == that.pid
            && job.equals(that.job)
            && Objects.equals(rank, that.rank)
            && Objects.equals(ranks, that.ranks)
            && epochSeconds == that.epochSeconds);
  }

  @Override
  public int hashCode() {
    return id.hashCode();
  }
}
