package io.kymo.emitter;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A job's members on this node: who may leave now, and when the job is over. */
final class Roster {
  /**
   * How long a wrapper stays for the others. Once one exits with an error, its launcher kills the
   * rest, and with them the one that would print the report.
   */
  private static final long WRAPPER_LINGER_NS = 1_000_000_000;

  /** How long the last member waits for ranks that the launcher announced but that never came. */
  private static final long LATECOMER_PATIENCE_NS = 2_000_000_000;

  final List<Member> members = new ArrayList<>();

  private final Set<Integer> ranksSeen = new HashSet<>();
  private int ranksExpected;
  private long lastBusyNs = System.nanoTime();

  // Read by other threads, for the job's placement.
  private volatile boolean wrapped;
  private volatile boolean underRun;
  private volatile boolean ranksElsewhere;
  private volatile boolean hasRankZero;

  /** Whether one wrapper encloses all the ranks, so that the job lasts exactly as long as it. */
  private boolean enclosed;

  void add(Member member) {
    members.add(member);
    Identity identity = member.identity;
    Integer rank = identity.rank();
    wrapped |= member.isWrapper();
    underRun |= identity.underRun();
    ranksElsewhere |= identity.hasRanksElsewhere();
    enclosed |= member.isWrapper() && identity.ranksHere() == null;
    if (rank != null) {
      ranksSeen.add(rank);
      hasRankZero |= rank == 0 && (!member.isWrapper() || identity.ranks() != null);
    }
    if (identity.ranksHere() != null) {
      ranksExpected = Math.max(ranksExpected, identity.ranksHere());
    }
  }

  /** Whether the {@code kymo run} that started these processes is on another node. */
  boolean isRemote() {
    return underRun && !wrapped;
  }

  boolean spansNodes() {
    return ranksElsewhere || isRemote();
  }

  boolean printsReport() {
    return !ranksElsewhere || hasRankZero;
  }

  boolean lacksRanks() {
    return !enclosed && ranksSeen.size() < ranksExpected;
  }

  /**
   * Lets every member go but those that may yet be handed the report. A rank must not wait for one
   * that still runs, which may be waiting for it.
   */
  void release(long nowNs) throws IOException {
    boolean anyRunning = false;
    boolean wrapperRunning = false;
    for (Member member : members) {
      anyRunning |= member.isRunning();
      wrapperRunning |= member.isRunning() && member.isWrapper();
    }
    lastBusyNs = anyRunning ? nowNs : lastBusyNs;
    for (Iterator<Member> each = members.iterator(); each.hasNext(); ) {
      Member member = each.next();
      if (member.isRunning()) {
        member.setDismissed(wrapperRunning && !member.isWrapper());
        continue;
      }
      if (anyRunning && (!member.isWrapper() || nowNs - member.leftNs() > WRAPPER_LINGER_NS)) {
        member.setDismissed(true);
      }
      if (member.isDrained() && !member.canPrint()) {
        each.remove();
        member.close();
      }
    }
  }

  boolean isDrained() {
    for (Member member : members) {
      if (!member.isDrained()) {
        return false;
      }
    }
    return true;
  }

  boolean isOver(long nowNs) {
    for (Member member : members) {
      if (member.isRunning()) {
        return false;
      }
    }
    return isDrained() && (!lacksRanks() || nowNs - lastBusyNs > LATECOMER_PATIENCE_NS);
  }

  /** The member to print the report: a wrapper if there is one, as it outlasts its process. */
  @Nullable Member printer() {
    Member chosen = null;
    for (Member member : members) {
      if (member.canPrint() && (chosen == null || (member.isWrapper() && !chosen.isWrapper()))) {
        chosen = member;
      }
    }
    return chosen;
  }

  /** Lets every other member go. */
  void keepOnly(@Nullable Member kept) throws IOException {
    for (Iterator<Member> each = members.iterator(); each.hasNext(); ) {
      Member member = each.next();
      if (!member.equals(kept)) {
        each.remove();
        member.close();
      }
    }
  }
}
