package io.kymo.emitter;

import io.kymo.events.Device;
import io.kymo.events.Kind;
import io.kymo.events.Metadata;
import io.kymo.events.Timing;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The labels that a ring's records refer to by number. The connector sends each once, so they are
 * also saved in the ring's file, for a collector that must take over.
 */
final class NameTable {

  private static final String LOST = "(name lost)";

  private final RingFile file;
  private final Pairer pairer;
  private final LabelPool labels;
  private final Label lostKernel;
  private final Label lostRegion;
  private final Label lostNative;

  /** Apart, since each Kokkos kernel has a symbol too, which is mostly never shown. */
  private final LabelPool symbols = new LabelPool();

  private @Nullable Label[] byNumber = new Label[256];

  NameTable(RingFile file, Pairer pairer) {
    this.file = file;
    this.pairer = pairer;
    labels = pairer.labels;
    lostKernel = labels.of(Kind.FOR, LOST, null, Timing.LAUNCH);
    lostRegion = labels.of(Kind.REGION, LOST);
    lostNative = symbols.of(Kind.NATIVE, LOST);
  }

  void loadSaved() {
    int words = (int) file.get(RingFile.Field.SAVED_NAME_WORDS);
    Payload saved = new Payload(file, RingFile.SAVED_NAMES_WORD, words);
    while (saved.remainingWords() > 0) {
      read(saved);
    }
  }

  void define(Payload record) {
    long used = file.get(RingFile.Field.SAVED_NAME_WORDS);
    // Symbols are long, and must leave room for the names that matter more.
    int room =
        (RingFile.PERIODS_WORD - RingFile.SAVED_NAMES_WORD)
            / (kindOf(record.peek(1)) == Records.NATIVE_KIND ? 4 : 1);
    if (used + record.remainingWords() <= room) {
      int added = record.copyTo(RingFile.SAVED_NAMES_WORD + (int) used);
      file.set(RingFile.Field.SAVED_NAME_WORDS, used + added);
    }
    read(record);
  }

  private static int kindOf(long key) {
    return (int) (key >>> 32) & 0xff;
  }

  private void read(Payload record) {
    int number = (int) Objects.checkIndex(record.number(), Records.NAME_NUMBER_LIMIT);
    long key = record.number();
    String text = record.text();
    int kindNumber = kindOf(key);
    if (kindNumber == Records.GPU_KIND) {
      int index = Device.fromKokkosId((int) key).index();
      pairer.gpuClocks.name(index, text);
      pairer.ledger.add(
          new Metadata(pairer.ledger.process, pairer.tickedNs(), Metadata.GPU_KEY + index, text));
      return;
    } else if (kindNumber == Records.NOTICE_KIND) {
      pairer.ledger.noticeOnce(pairer.tickedNs(), text);
      return;
    } else if (text.equals(LabelPool.OTHER)) {
      pairer.ledger.noticeOnce(
          pairer.tickedNs(), "Names past the first 65,536, or 64 MiB, are added up under (other).");
    }
    if (number >= byNumber.length) {
      byNumber = Arrays.copyOf(byNumber, 2 * number);
    }
    byNumber[number] =
        kindNumber == Records.NATIVE_KIND ? symbols.of(Kind.NATIVE, text) : label(key, text);
  }

  private Label label(long key, String text) {
    Kind kind = Records.KINDS.get(kindOf(key));
    Device device = kind.isKernel() || kind == Kind.FENCE ? Device.fromKokkosId((int) key) : null;
    return labels.of(kind, text, device, Records.TIMINGS.get((int) (key >>> 40)));
  }

  @Nullable Label find(long number) {
    return number >= 0 && number < byNumber.length ? byNumber[(int) number] : null;
  }

  Label kernelOrFence(int number) {
    Label label = find(number);
    return label != null ? label : lostKernel;
  }

  Label region(long number) {
    Label label = find(number);
    return label != null ? label : lostRegion;
  }

  Label nativeKernel(long number) {
    Label label = find(number);
    return label != null && label.kind == Kind.NATIVE ? label : lostNative;
  }
}
