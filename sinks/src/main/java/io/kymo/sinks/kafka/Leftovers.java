package io.kymo.sinks.kafka;

import io.kymo.events.codec.FormatException;
import io.kymo.sinks.files.OutputFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** Sends, one after another, the spools that earlier collectors have left for a cluster. */
final class Leftovers {
  /** The nodes of a large job all start together, and must not each try every other's spool. */
  private static final int TRIED_OTHER_HOSTS = 16;

  private final Cluster cluster;
  private final SendOptions options;
  private final boolean exhaustive;
  private final Dispatch dispatch = new Dispatch();
  private final CountDownLatch ownHostDone = new CountDownLatch(1);

  /** The sizes of the spools that it has yet to come to. */
  private final Map<Path, Long> waitingBytes = new ConcurrentHashMap<>();

  private @Nullable Spool current;
  private long sentBytes;
  private long unsentBytes;

  /** Unless exhaustive, it tries only a few of the spools of other hosts. */
  Leftovers(Cluster cluster, SendOptions options, boolean exhaustive) {
    this.cluster = cluster;
    this.options = options;
    this.exhaustive = exhaustive;
  }

  Dispatch dispatch() {
    return dispatch;
  }

  void sendAll() throws InterruptedException {
    Courier courier = new Courier(cluster, dispatch);
    Map<String, List<Path>> byHost = SpoolFolder.list(options.spoolFolder(), cluster);
    if (exhaustive) {
      byHost
          .values()
          .forEach(paths -> paths.forEach(path -> waitingBytes.put(path, Segments.bytesIn(path))));
    }
    try {
      for (Path path : byHost.getOrDefault(SpoolFolder.hostPrefix(), List.of())) {
        trySending(path, courier);
      }
    } finally {
      ownHostDone.countDown();
    }
    byHost.remove(SpoolFolder.hostPrefix());
    List<List<Path>> others = new ArrayList<>(byHost.values());
    if (!exhaustive) {
      Collections.shuffle(others);
      others = others.subList(0, Math.min(others.size(), TRIED_OTHER_HOSTS));
    }
    for (List<Path> ofHost : others) {
      // In order and with none left out, since one may be of a dead collector's successor.
      for (Path path : ofHost) {
        if (!trySending(path, courier)) {
          break;
        }
      }
    }
  }

  void awaitOwnHost() throws InterruptedException {
    ownHostDone.await();
  }

  /** False if somebody else has it. */
  private boolean trySending(Path path, Courier courier) throws InterruptedException {
    waitingBytes.remove(path);
    try {
      SpoolFolder folder = SpoolFolder.adopt(path);
      if (folder != null) {
        send(folder, courier);
      } else if (SpoolFolder.isWhole(path)) {
        if (exhaustive) {
          dispatch.problem(
              "some spools were passed over, since a collector has them or had them within the last two minutes");
        }
        return false;
      }
    } catch (IOException | FormatException e) {
      dispatch.problem("cannot read the spool " + path + ": " + OutputFile.reason(e));
    }
    return true;
  }

  private void send(SpoolFolder folder, Courier courier) throws IOException, InterruptedException {
    Segments disk = new Segments(folder, options.budgetOf(Topic.SUMMARIES));
    try {
      disk.load();
    } catch (IOException e) {
      folder.leave();
      throw e;
    }
    Spool spool = new Spool(disk, 0);
    spool.end();
    synchronized (this) {
      current = spool;
    }
    try {
      if (spool.unsentBytes() > 0) {
        courier.deliver(spool);
      }
    } finally {
      boolean interrupted = Thread.interrupted();
      spool.stop();
      spool.close();
      synchronized (this) {
        sentBytes += spool.sentBytes();
        unsentBytes += spool.unsentBytes();
        current = null;
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  synchronized long sentBytes() {
    return sentBytes + (current == null ? 0 : current.sentBytes());
  }

  /** Unless exhaustive, only of the spools that it has come to so far. */
  synchronized long unsentBytes() {
    return waitingBytes.values().stream().mapToLong(Long::longValue).sum()
        + unsentBytes
        + (current == null ? 0 : current.unsentBytes());
  }
}
