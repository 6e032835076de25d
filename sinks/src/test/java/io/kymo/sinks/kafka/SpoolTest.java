package io.kymo.sinks.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpoolTest {
  private static final Cluster CLUSTER = new Cluster("127.0.0.1:1");
  private static final int FRAME_BYTES = 50_000;
  private static final int ENTRIES = 20;

  @TempDir Path root;

  private Spool newSpool(long limitBytes) {
    SpoolFolder folder =
        SpoolFolder.planned(root, CLUSTER, new SpoolFolder.Destination("t", RecordFormat.JSON));
    return new Spool(new Segments(folder, new Budget(root, limitBytes)), 4 << 20);
  }

  private Spool filled(long limitBytes) {
    Spool spool = newSpool(limitBytes);
    for (int i = 0; i < ENTRIES; i++) {
      spool.add(new Entry(new byte[] {'p'}, i, 1, frame(i)));
    }
    spool.end();
    return spool;
  }

  private static byte[] frame(long sequence) {
    byte[] frame = new byte[FRAME_BYTES];
    new Random(sequence).nextBytes(frame);
    return frame;
  }

  private static Path leave(Spool spool) {
    spool.stop();
    assertThat(spool.close()).isZero();
    return spool.folder().path;
  }

  /** The sequence numbers that the next sender finds, with -1 for each damaged stretch. */
  private List<Long> adopt(Path path) throws IOException {
    Segments disk = new Segments(SpoolFolder.adopt(path), new Budget(root, 1 << 30));
    disk.load();
    Spool spool = new Spool(disk, 0);
    spool.end();
    List<Long> found = new ArrayList<>();
    for (Spool.Item item;
        (item = spool.read(spool.acknowledged())) != null;
        spool.acknowledge(item.end())) {
      found.add(item.entry() == null ? -1 : item.entry().firstSequence);
      if (item.entry() != null) {
        assertThat(item.entry().frame).isEqualTo(frame(item.entry().firstSequence));
      }
    }
    leave(spool);
    return found;
  }

  private static List<Long> range(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  private static File segment(Path folder, int index) {
    return folder.toFile()
        .listFiles((parent, name) -> name.startsWith(index * Budget.SLOT_BYTES + "."))[0];
  }

  @Test
  void theNextSenderGetsWhatWasNotAcknowledgedAndLeavesNothing() throws IOException {
    Spool spool = filled(1 << 30);
    long position = 0;
    for (int i = 0; i < 7; i++) {
      position = spool.read(position).end();
    }
    spool.acknowledge(position);
    Path path = leave(spool);

    assertThat(adopt(path)).isEqualTo(range(7, ENTRIES));
    assertThat(path).doesNotExist();
    assertThat(root.resolve("budget")).isEmptyDirectory();
  }

  @Test
  void aSpoolInUseIsNotAdoptedAndIsPrivate() throws IOException {
    Spool spool = filled(1 << 30);

    assertThat(SpoolFolder.adopt(spool.folder().path)).isNull();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(leave(spool))))
        .isEqualTo("rwx------");
  }

  @Test
  void damageCostsOnlyTheEntriesThatItTouches() throws IOException {
    Path path = leave(filled(1 << 30));
    try (RandomAccessFile first = new RandomAccessFile(segment(path, 0), "rw");
        RandomAccessFile last = new RandomAccessFile(segment(path, 3), "rw")) {
      first.seek(5);
      first.write(0x7f);
      first.seek(3L * FRAME_BYTES + 1000);
      first.writeLong(0);
      last.setLength(last.length() - 10);
    }
    Files.delete(segment(path, 2).toPath());

    assertThat(adopt(path))
        .containsExactly(-1L, 1L, 2L, -1L, 4L, 5L, 6L, 7L, 8L, 9L, -1L, -1L, 16L, 17L, 18L, -1L);
  }

  @Test
  void spoolsInOneFolderShareTheLimitAndHandBackWhatHasNoRoom() throws IOException {
    Path first = leave(filled(6 * Budget.SLOT_BYTES));
    Spool second = filled(6 * Budget.SLOT_BYTES);

    assertThat(second.stop()).map(entry -> entry.firstSequence).isEqualTo(range(10, ENTRIES));
    second.close();
    assertThat(adopt(first)).isEqualTo(range(0, ENTRIES));
    assertThat(adopt(second.folder().path)).isEqualTo(range(0, 10));
  }

  @Test
  void aNewerSpoolIsRefusedByItsVersionAndKept() throws IOException {
    Path path = leave(filled(1 << 30));
    Files.writeString(path.resolve("destination"), "2 t json/1\n");

    assertThatThrownBy(() -> SpoolFolder.adopt(path)).hasMessageContaining("spool version 2");
    assertThat(segment(path, 0)).isNotEmpty();
  }
}
