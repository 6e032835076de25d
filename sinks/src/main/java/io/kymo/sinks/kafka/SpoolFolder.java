package io.kymo.sinks.kafka;

import io.kymo.events.codec.FormatException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folder of one spool: ROOT/BROKERS/HOST~TIME-RANDOM. It says where its records go, and is
 * locked by whoever writes or sends it.
 */
final class SpoolFolder {
  private static final String VERSION = "1";
  private static final String DESTINATION = "destination";
  private static final String LOCK = "lock";

  /** Exists from when its owner has left it until the next one comes. */
  private static final String LEFT = "left";

  /** A lock may not reach other hosts, so to them a spool is in use until it is this stale. */
  private static final Duration SIGN_OF_LIFE = Duration.ofMinutes(2);

  /**
   * Closing any channel to a file would drop this process's lock on it, so none is opened twice.
   */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  /** Where a spool's records go, beyond the brokers. It holds no login. */
  record Destination(String topic, RecordFormat format) {}

  final Path path;
  final Destination destination;
  private @Nullable FileChannel lock;
  private long signedNs;

  private SpoolFolder(Path path, Destination destination, @Nullable FileChannel lock) {
    this.path = path;
    this.destination = destination;
    this.lock = lock;
  }

  /** One that is not on the disk until {@link #create}. */
  static SpoolFolder planned(Path root, Cluster cluster, Destination destination) {
    String name =
        hostPrefix()
            + System.currentTimeMillis()
            + "-"
            + Integer.toHexString(ThreadLocalRandom.current().nextInt());
    return new SpoolFolder(parentOf(root, cluster).resolve(name), destination, null);
  }

  private static Path parentOf(Path root, Cluster cluster) {
    String name = cluster.servers();
    return root.resolve(
        name.length() <= 200
            ? name
            : name.substring(0, 200) + "~" + Integer.toHexString(name.hashCode()));
  }

  static String hostPrefix() {
    String host = System.getenv().getOrDefault("KYMO_HOST", "");
    try {
      host = host.isEmpty() ? Files.readString(Path.of("/proc/sys/kernel/hostname")) : host;
    } catch (IOException e) {
      host = "localhost";
    }
    return host.strip().replaceAll("[^\\w.-]", "_") + "~";
  }

  /** The cluster's spools by {@link #hostPrefix}, oldest first. */
  static Map<String, List<Path>> list(Path root, Cluster cluster) {
    Path parent = parentOf(root, cluster);
    String[] names = Objects.requireNonNullElse(parent.toFile().list(), new String[0]);
    return Stream.of(names)
        .filter(name -> name.contains("~"))
        .sorted()
        .collect(
            Collectors.groupingBy(
                name -> name.substring(0, name.indexOf('~') + 1),
                TreeMap::new,
                Collectors.mapping(parent::resolve, Collectors.toList())));
  }

  static boolean isWhole(Path path) {
    return Files.exists(path.resolve(DESTINATION));
  }

  private static boolean isOfThisHost(Path path) {
    return String.valueOf(path.getFileName()).startsWith(hostPrefix());
  }

  /** Makes and locks it, unless that is done. */
  void create() throws IOException {
    if (lock == null) {
      HELD.add(path);
      Files.createDirectories(
          path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      FileChannel channel =
          FileChannel.open(path.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      try {
        isTakenBy(channel, true);
        String text = String.join(" ", VERSION, destination.topic, destination.format.label);
        // Last, since a folder that lacks it is left alone.
        Files.writeString(path.resolve(DESTINATION), text + "\n");
      } catch (IOException e) {
        channel.close();
        throw e;
      }
      lock = channel;
    }
  }

  /**
   * Takes over a spool whose owner has left or died; null if it is in use or gone.
   *
   * @throws FormatException if another version of Kymo wrote it
   */
  static @Nullable SpoolFolder adopt(Path path) throws IOException {
    if (!HELD.add(path)) {
      return null;
    }
    SpoolFolder adopted = null;
    FileChannel channel = null;
    try {
      String text = Files.readString(path.resolve(DESTINATION));
      Instant signed = Files.getLastModifiedTime(path.resolve(LOCK)).toInstant();
      boolean deserted =
          Files.exists(path.resolve(LEFT)) || signed.plus(SIGN_OF_LIFE).isBefore(Instant.now());
      if (text.endsWith("\n") && (deserted || isOfThisHost(path))) {
        channel = FileChannel.open(path.resolve(LOCK), StandardOpenOption.WRITE);
        if (isTakenBy(channel, deserted) && isWhole(path)) {
          SpoolFolder folder = new SpoolFolder(path, parse(text), channel);
          folder.sign();
          Files.deleteIfExists(path.resolve(LEFT));
          adopted = folder;
        }
      }
      return adopted;
    } catch (NoSuchFileException e) {
      return null;
    } finally {
      if (adopted == null) {
        unlock(path, channel);
      }
    }
  }

  private static boolean isTakenBy(FileChannel channel, boolean withoutLocks) {
    try {
      return channel.tryLock() != null;
    } catch (IOException e) {
      return withoutLocks; // as on Lustre without its flock option
    }
  }

  private static Destination parse(String text) {
    String[] words = text.strip().split(" ", -1);
    RecordFormat format = words.length == 3 ? RecordFormat.labelled(words[2]) : null;
    if (!words[0].equals(VERSION) || format == null) {
      throw new FormatException(
          "spool version " + words[0] + " is unknown; this Kymo reads version " + VERSION);
    }
    return new Destination(words[1], format);
  }

  /** Call this often, to show other hosts that it is in use. */
  void staySigned() throws IOException {
    if (lock != null && System.nanoTime() - signedNs > SIGN_OF_LIFE.toNanos() / 8) {
      sign();
    }
  }

  private void sign() throws IOException {
    signedNs = System.nanoTime();
    Files.setLastModifiedTime(path.resolve(LOCK), FileTime.from(Instant.now()));
  }

  /** Unlocks it, for somebody else to send. */
  void leave() throws IOException {
    try {
      if (lock != null) {
        Files.write(path.resolve(LEFT), new byte[0]);
      }
    } finally {
      unlock(path, lock);
      lock = null;
    }
  }

  void remove() throws IOException {
    try {
      Files.deleteIfExists(path.resolve(DESTINATION));
    } finally {
      unlock(path, lock); // first, or NFS would keep the open file under another name
      lock = null;
    }
    for (String name : Objects.requireNonNullElse(path.toFile().list(), new String[0])) {
      Files.deleteIfExists(path.resolve(name));
    }
    path.toFile().delete();
  }

  private static void unlock(Path path, @Nullable FileChannel channel) throws IOException {
    try (channel) {
      // Closing it is all.
    } finally {
      HELD.remove(path);
    }
  }
}
