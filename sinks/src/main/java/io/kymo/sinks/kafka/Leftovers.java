package io.kymo.sinks.kafka;

import io.kymo.events.codec.FormatException;
import io.kymo.sinks.files.OutputFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sends, one after another, the spools that earlier collectors have left for a cluster. */
final class Leftovers {
  /** The nodes of a large job all start together, and must not each try every other's spool. */
  private static final int TRIED_OF_OTHER_HOSTS = 16;

  private final Cluster cluster;
  private final SendOptions options;
  private final boolean exhaustive;
  private final Dispatch dispatch = new Dispatch();
  private final CountDownLatch ownHostDone = new CountDownLatch(1);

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
    Map<Boolean, List<Path>> byOwnership =
        SpoolFolder.list(options.spoolFolder(), cluster).stream()
            .collect(Collectors.partitioningBy(SpoolFolder.ofThisHost()));
    List<Path> others = new ArrayList<>(byOwnership.getOrDefault(false, List.of()));
    if (!exhaustive) {
      Collections.shuffle(others);
      others = others.subList(0, Math.min(others.size(), TRIED_OF_OTHER_HOSTS));
    }
    try {
      sendEach(byOwnership.getOrDefault(true, List.of()), courier);
    } finally {
      ownHostDone.countDown();
    }
    sendEach(others, courier);
  }

  void awaitOwnHost() throws InterruptedException {
    ownHostDone.await();
  }

  private void sendEach(List<Path> folders, Courier courier) throws InterruptedException {
    for (Path path : folders) {
      try {
        SpoolFolder folder = SpoolFolder.adopt(path);
        if (folder != null) {
          send(folder, courier);
        } else if (exhaustive && SpoolFolder.isWhole(path)) {
          dispatch.problem(
              "some spools were passed over, since a collector has them or had them within the last two minutes");
        }
      } catch (IOException | FormatException e) {
        dispatch.problem("cannot read the spool " + path + ": " + OutputFile.reason(e));
      }
    }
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

  /** Of the spools that it has come to so far. */
  synchronized long unsentBytes() {
    return unsentBytes + (current == null ? 0 : current.unsentBytes());
  }
}
