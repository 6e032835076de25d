package io.kymo.emitter;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

/** The directory in shared memory where one collector finds its members; see mailbox.h. */
final class Mailbox implements Closeable {
  static final String STANDING = "standing";

  private static final int ALIVE_BYTE = 0;
  private static final int DOOR_BYTE = 1;
  private static final int STANDING_BYTE = 2;
  private static final String SEQUELS_SUFFIX = ".sequels";

  final Path directory;

  /** The only channel to this file: closing any other would drop this process's locks on it. */
  private final FileChannel lock;

  Mailbox(Path directory) throws IOException {
    this.directory = directory;
    lock =
        FileChannel.open(
            directory.resolve("lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE);
  }

  /**
   * Makes the standing collector's mailbox, and takes it. If a dead one's jobs have a successor
   * there, waits until they end.
   */
  static Mailbox takeStanding(Path sharedMemory) throws IOException {
    Object user = Files.getAttribute(Path.of("/proc/self"), "unix:uid");
    Path root = makePrivate(sharedMemory.resolve("kymo-" + user), user);
    while (true) {
      Mailbox mailbox = new Mailbox(makePrivate(root.resolve(STANDING), user));
      FileLock door = mailbox.holdDoor();
      if (!Files.exists(mailbox.directory.resolve("lock"))) {
        mailbox.close(); // its last collector left just now
      } else if (mailbox.lock.tryLock(STANDING_BYTE, 1, false) == null) {
        mailbox.close();
        throw new IOException("a collector is already running for this user on this node");
      } else if (mailbox.tryTake()) {
        door.release();
        return mailbox;
      } else {
        mailbox.close();
        LockSupport.parkNanos(200_000_000);
      }
    }
  }

  private static Path makePrivate(Path directory, Object user) throws IOException {
    try {
      Files.createDirectory(
          directory,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } catch (FileAlreadyExistsException e) {
      Map<String, Object> found =
          Files.readAttributes(directory, "unix:uid,mode,isDirectory", LinkOption.NOFOLLOW_LINKS);
      if (!user.equals(found.get("uid"))
          || !Objects.equals(found.get("isDirectory"), true)
          || !(found.get("mode") instanceof Integer mode && (mode & 077) == 0)) {
        throw new IOException(directory + " is not a private directory of this user", e);
      }
    }
    return directory;
  }

  /** No member enters while the returned lock is held. */
  FileLock holdDoor() throws IOException {
    return lock.lock(DOOR_BYTE, 1, false);
  }

  boolean tryHoldDoor() throws IOException {
    return lock.tryLock(DOOR_BYTE, 1, false) != null;
  }

  /** Becomes its collector, until closed, unless it has one. */
  boolean tryTake() throws IOException {
    return lock.tryLock(ALIVE_BYTE, 1, false) != null;
  }

  /** Makes a change that whoever watches the directory sees. */
  void knock() throws IOException {
    if (lock.isOpen()) {
      Files.write(directory.resolve("knock"), new byte[0]);
    }
  }

  List<Path> rings() throws IOException {
    List<Path> rings = list(directory);
    rings.removeIf(file -> !file.toString().endsWith(RingFile.SUFFIX));
    return rings;
  }

  static List<Path> list(Path directory) throws IOException {
    List<Path> files = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
      entries.forEach(files::add);
    }
    return files;
  }

  /** Counts, in the length of a file, one more start of this job here, and returns the count. */
  int countStart(String jobKey) throws IOException {
    File counter = directory.resolve(jobKey + SEQUELS_SUFFIX).toFile();
    try (RandomAccessFile file = new RandomAccessFile(counter, "rw")) {
      file.setLength(file.length() + 1); // takes no page, so it works in a full tmpfs
      return (int) file.length();
    }
  }

  void forgetStarts(String jobKey) throws IOException {
    Files.deleteIfExists(directory.resolve(jobKey + SEQUELS_SUFFIX));
  }

  static boolean isStartCount(Path file) {
    return file.toString().endsWith(SEQUELS_SUFFIX);
  }

  /** Removes the mailbox, unless a member has yet to take its report. Hold the door for this. */
  void remove() throws IOException {
    Files.deleteIfExists(directory.resolve("knock"));
    Files.deleteIfExists(directory.resolve("log"));
    Files.deleteIfExists(directory.resolve("lock"));
    try {
      Files.deleteIfExists(directory);
    } catch (DirectoryNotEmptyException e) {
      // That member removes it, or else a later sweep.
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
