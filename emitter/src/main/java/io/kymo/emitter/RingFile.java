package io.kymo.emitter;

import io.kymo.events.TuningAnswer;
import java.io.Closeable;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** A member's mapped file, as layout.h draws it. Used by one thread at a time. */
final class RingFile implements Closeable, Steering.Controls {
  static final String SUFFIX = ".ring";

  /** The words that both sides touch, by their offsets in bytes. */
  enum Field {
    MAGIC(0),
    VERSION(8),
    CAPACITY_WORDS(16),
    WRITE_POSITION(128),
    STATE(256),
    END_NS(264),
    DROPPED(272),
    BLOCKED_NS(280),
    GONE(288),
    READ_POSITION(4096),
    CONSUMED(4104),
    HEARTBEAT_NS(4112),
    SLEEPING(4120),
    SAVED_NAME_WORDS(4128),
    COLLECTORS(4136),
    EPOCH_SECONDS(4144),
    READER(4224),
    DISMISSED(4232),
    OVERFLOW(4240),
    TIMING(4248),
    FIRST_SAMPLES_WAIVED(4256);

    final int word;

    Field(int offset) {
      word = offset / Long.BYTES;
    }
  }

  static final long MEMBER_RUNNING = 0;
  static final long MEMBER_FINALIZED = 1;
  static final long MEMBER_HURRIED = 3;
  static final long READER_ATTACHED = 1;
  static final long READER_CLOSED = 2;
  static final long READER_REFUSED = 3;

  static final int SAVED_NAMES_WORD = 8192 / Long.BYTES;
  static final int PERIODS_WORD = 192_512 / Long.BYTES;
  static final int RING_WORD = 262_144 / Long.BYTES;

  private static final long MAGIC = 0x474e49524f4d594bL;
  private static final long VERSION = 1;
  private static final int IN_GAP_WORD = 512 / Long.BYTES;

  private static final int IDENTITY_AT = 1024;
  private static final int IDENTITY_BYTES = 3072;

  final Path path;

  /** The whole file. Aligned words are read and written whole. */
  final LongBuffer words;

  private final FileChannel channel;
  private final MappedByteBuffer bytes;

  private RingFile(Path path, FileChannel channel) throws IOException {
    this.path = path;
    this.channel = channel;
    if (channel.size() < SAVED_NAMES_WORD * Long.BYTES || channel.size() > Integer.MAX_VALUE) {
      throw new IOException(path + " is not a ring: it has " + channel.size() + " bytes");
    }
    bytes = channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size());
    words = bytes.order(ByteOrder.nativeOrder()).asLongBuffer();
    long capacity = get(Field.CAPACITY_WORDS);
    long afterRing = words.limit() - RING_WORD - capacity;
    if (get(Field.MAGIC) != MAGIC
        || (capacity != 0 && afterRing != 0 && afterRing != AnswerTable.WORDS)) {
      throw new IOException(path + " is not a ring");
    }
    if (get(Field.VERSION) != VERSION) {
      throw new IOException(
          "%s is a ring of version %d, and this collector reads version %d"
              .formatted(path, get(Field.VERSION), VERSION));
    }
  }

  static RingFile open(Path path) throws IOException {
    FileChannel channel = openChannel(path);
    try {
      return new RingFile(path, channel);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  private static FileChannel openChannel(Path path) throws IOException {
    return FileChannel.open(
        path, StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
  }

  /** An acquiring load: it pairs with the member's store of the same field. */
  long get(Field field) {
    long value = words.get(field.word);
    VarHandle.acquireFence();
    return value;
  }

  /** A releasing store: whatever this thread did before is done when the member sees it. */
  void set(Field field, long value) {
    VarHandle.releaseFence();
    words.put(field.word, value);
  }

  @Override
  public void setPeriod(int name, double ns) {
    bytes.put(
        PERIODS_WORD * Long.BYTES + Objects.checkIndex(name, Records.NAME_NUMBER_LIMIT),
        Records.periodCode(ns));
  }

  @Override
  public void waiveFirstSamples(int count) {
    set(Field.FIRST_SAMPLES_WAIVED, count);
  }

  /** Does nothing unless the process is tuned. */
  void publish(TuningAnswer answer) {
    long first = RING_WORD + get(Field.CAPACITY_WORDS);
    if (words.limit() - first == AnswerTable.WORDS) {
      AnswerTable.publish(
          bytes
              .slice((int) first * Long.BYTES, AnswerTable.WORDS * Long.BYTES)
              .order(ByteOrder.nativeOrder()),
          answer);
    }
  }

  /** Whether the thread's latest callback was dropped. */
  boolean isInGap(int thread) {
    return (words.get(IN_GAP_WORD + thread / Long.SIZE) & (1L << (thread % Long.SIZE))) != 0;
  }

  byte[] bytesAt(int word, int length) {
    byte[] content = new byte[length];
    bytes.get(word * Long.BYTES, content);
    return content;
  }

  Map<String, String> identity() {
    Map<String, String> identity = new HashMap<>();
    for (String pair : Utf8.decode(bytesAt(IDENTITY_AT / 8, IDENTITY_BYTES)).split("\0", 0)) {
      int equals = pair.indexOf('=');
      if (equals > 0) {
        identity.put(pair.substring(0, equals), pair.substring(equals + 1));
      }
    }
    return identity;
  }

  boolean isOwnerAlive() throws IOException {
    return isLocked(channel);
  }

  static boolean isOwnerAlive(Path path) throws IOException {
    try (FileChannel channel = openChannel(path)) {
      return isLocked(channel);
    }
  }

  private static boolean isLocked(FileChannel channel) throws IOException {
    try (FileLock lock = channel.tryLock(0, 1, true)) {
      return lock == null;
    }
  }

  /**
   * Unmaps the file, after which no other method may be called. Java 17 has no public way to, and
   * waiting for the garbage collector would keep 16 MiB of shared memory for each process that has
   * ended.
   */
  @Override
  public void close() throws IOException {
    channel.close();
    try {
      Class<?> unsafe = Class.forName("sun.misc.Unsafe");
      java.lang.reflect.Field instance = unsafe.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      unsafe.getMethod("invokeCleaner", ByteBuffer.class).invoke(instance.get(null), bytes);
    } catch (ReflectiveOperationException e) {
      throw new IOException("cannot unmap " + path, e);
    }
  }
}
