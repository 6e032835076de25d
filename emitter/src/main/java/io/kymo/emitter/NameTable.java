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
  private static final int NUMBER_LIMIT = 1 << 17;
  private static final String LOST = "(name lost)";

  private final RingFile file;
  private final Pairer pairer;
  private final LabelPool labels;
  private final Label lostKernel;
  private final Label lostRegion;
  private @Nullable Label[] byNumber = new Label[256];

  NameTable(RingFile file, Pairer pairer) {
    this.file = file;
    this.pairer = pairer;
    labels = pairer.labels;
    lostKernel = labels.of(Kind.FOR, LOST, null, Timing.LAUNCH);
    lostRegion = labels.of(Kind.REGION, LOST);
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
    if (RingFile.SAVED_NAMES_WORD + used + record.remainingWords() <= RingFile.RING_WORD) {
      int added = record.copyTo(RingFile.SAVED_NAMES_WORD + (int) used);
      file.set(RingFile.Field.SAVED_NAME_WORDS, used + added);
    }
    read(record);
  }

  private void read(Payload record) {
    int number = (int) Objects.checkIndex(record.number(), NUMBER_LIMIT);
    long key = record.number();
    String text = record.text();
    int kindNumber = (int) (key >>> 32) & 0xff;
    if (kindNumber == Records.GPU_KIND) {
      String gpu = Metadata.GPU_KEY + Device.fromKokkosId((int) key).index();
      pairer.ledger.add(new Metadata(pairer.ledger.process, pairer.tickedNs(), gpu, text));
      return;
    } else if (text.equals(LabelPool.OTHER)) {
      pairer.ledger.noticeOnce(
          pairer.tickedNs(), "Names past the first 65,536, or 64 MiB, are added up under (other).");
    }
    Kind kind = Records.KINDS.get(kindNumber);
    Device device = kind.isKernel() || kind == Kind.FENCE ? Device.fromKokkosId((int) key) : null;
    if (number >= byNumber.length) {
      byNumber = Arrays.copyOf(byNumber, 2 * number);
    }
    byNumber[number] = labels.of(kind, text, device, Records.TIMINGS.get((int) (key >>> 40)));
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
}
