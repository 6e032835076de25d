package io.kymo.events.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kymo.events.Event;
import io.kymo.events.Gap;
import io.kymo.events.Samples;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class CodecTest {
  private static byte[] pack(List<Event> events) {
    FrameBuilder frame = new FrameBuilder(Samples.PROCESS);
    events.forEach(frame::add);
    return frame.toFrame();
  }

  private static byte[] json(List<Event> events) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    JsonEventWriter writer = new JsonEventWriter(out);
    events.forEach(writer::write);
    writer.flush();
    return out.toByteArray();
  }

  private static List<Event> readAll(EventReader reader) {
    return Stream.generate(reader::next)
        .takeWhile(Objects::nonNull)
        .flatMap(b -> b.events().stream())
        .toList();
  }

  private static InputStream stream(byte[]... parts) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    Stream.of(parts).forEach(all::writeBytes);
    return new ByteArrayInputStream(all.toByteArray());
  }

  @Property(seed = "1", tries = 200)
  void bothEncodingsGiveBackWhatTheyWereGiven(@ForAll long seed) {
    Samples samples = new Samples(seed);
    List<Event> facts = samples.facts();
    List<Event> all = Stream.concat(facts.stream(), samples.windows().stream()).toList();

    assertThat(readAll(new PackedReader(stream(pack(all))))).isEqualTo(all);
    assertThat(readAll(new JsonReader(stream(json(all)))))
        .as("without stored windows")
        .isEqualTo(facts);
  }

  @Test
  void damageToAnyByteCostsOneFrameAndIsTold() {
    List<Event> events = new Samples(1).facts();
    byte[] frame = pack(events);
    for (int at = 0; at < frame.length; at++) {
      byte[] damaged = frame.clone();
      damaged[at] ^= 0x10;
      PackedReader reader = new PackedReader(stream(damaged, frame));

      assertThat(readAll(reader)).isEqualTo(events);
      assertThat(reader.losses()).singleElement().asString().startsWith(frame.length + " bytes");
    }
  }

  @Test
  void jsonCutAtAnyByteGivesItsWholeLines() {
    List<Event> events = new Samples(2).facts();
    byte[] whole = json(events);
    int lines = 0;
    for (int length = 1; length < whole.length; length++) {
      lines += whole[length] == '\n' ? 1 : 0;
      if (lines > 0 && lines < 12) {
        JsonReader reader = new JsonReader(stream(Arrays.copyOf(whole, length)));
        assertThat(readAll(reader)).isEqualTo(events.subList(0, lines));
        assertThat(reader.losses())
            .hasSize(whole[length] == '\n' || whole[length - 1] == '\n' ? 0 : 1);
      }
    }
    assertThat(lines).isEqualTo(events.size());
  }

  @Test
  void jsonAsWindowsSavesItReadsTheSame() {
    List<Event> events = new Samples(3).facts();
    String saved = "\uFEFF" + new String(json(events), UTF_8).replace("\n", "\r\n\r\n");

    assertThat(readAll(new JsonReader(stream(saved.getBytes(UTF_8))))).isEqualTo(events);
  }

  @Test
  void aBrokenLineInTheMiddleIsAnErrorThatNamesIt() {
    byte[] lines = json(new Samples(4).facts().subList(0, 2));

    assertThatThrownBy(
            () -> readAll(new JsonReader(stream(lines, "{\"type\": ker\n".getBytes(UTF_8), lines))))
        .isInstanceOf(FormatException.class)
        .hasMessageStartingWith("line ");
  }

  @Test
  void linesThatDisagreeAboutAProcessAreAnError() {
    String line = new String(json(List.of(new Gap(Samples.PROCESS, 0, 1))), UTF_8);
    byte[] lines = (line + line.replace("n1", "N1")).getBytes(UTF_8);

    assertThatThrownBy(() -> readAll(new JsonReader(stream(lines))))
        .hasMessageContaining("line 2: process id3 has another host");
  }

  @Test
  void aNewerFrameIsRefusedByItsVersion() {
    byte[] frame = pack(new Samples(5).facts());
    ByteBuffer header =
        ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN).putInt(PackedFormat.VERSION_AT, 99);
    header.putInt(
        PackedFormat.HEADER_CHECKSUM_AT,
        PackedFormat.checksum(frame, 0, PackedFormat.HEADER_CHECKSUM_AT));

    assertThatThrownBy(new PackedReader(stream(frame))::next)
        .hasMessageContaining("version 99 is unknown");
  }

  @Property(seed = "2", tries = 100)
  void aNumberedEventStandsAloneWhateverItsEncoderWroteBefore(@ForAll long seed) {
    Samples samples = new Samples(seed);
    JsonEncoder encoder = new JsonEncoder();
    long sequence = Sequences.PER_COLLECTOR;
    for (Event event :
        Stream.concat(samples.facts().stream(), samples.windows().stream()).toList()) {
      assertThat(NumberedEvent.parse(encoder.encode(event, sequence)))
          .isEqualTo(new NumberedEvent(sequence, event));
      sequence++;
    }
  }
}
