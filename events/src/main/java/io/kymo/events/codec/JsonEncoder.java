package io.kymo.events.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kymo.events.DeepCopy;
import io.kymo.events.Event;
import io.kymo.events.ProcessInfo;
import io.kymo.events.Site;
import io.kymo.events.Span;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.io.NumberOutput;

/**
 * Turns events into self-contained JSON objects, on one thread.
 *
 * <p>Nearly all of a span's object depends only on its site. Jackson writes that part once, and
 * each span puts its numbers into a copy.
 */
public final class JsonEncoder {
  /** The sequence number that leaves the field out. */
  public static final long UNNUMBERED = -1;

  private static final int TEMPLATES_LIMIT_BYTES = 16 << 20;
  private static final int NUMBERS_LIMIT_BYTES = 160;
  private static final byte[] SELF = (",\"" + EventType.SELF_FIELD + "\":").getBytes(UTF_8);
  private static final byte[] SEQUENCE =
      (",\"" + NumberedEvent.SEQUENCE_FIELD + "\":").getBytes(UTF_8);

  /** The text up to a span's time, and from there up to its duration. */
  private static final class Template {
    final byte[] head;
    final byte[] middle;

    Template(byte[] head, byte[] middle) {
      this.head = head;
      this.middle = middle;
    }
  }

  private final Map<Site, Template> templates = new HashMap<>();
  private final ByteArrayOutputStream written = new ByteArrayOutputStream();
  private final JsonGenerator json = Json.generator(written);
  private final JsonFieldWriter fields = new JsonFieldWriter(json);
  private long templateBytes;
  private byte[] text = new byte[0];

  public byte[] encode(Event event, long sequence) {
    if (event instanceof Span span && !span.incomplete() && !(span instanceof DeepCopy)) {
      return encodeSpan(span.site(), span.timeNs(), span.durationNs(), span.selfNs(), sequence);
    }
    EventType<?> type = EventType.of(event);
    begin(type, event.process(), event.timeNs());
    type.write(fields, event);
    if (sequence != UNNUMBERED) {
      fields.number(NumberedEvent.SEQUENCE_FIELD, sequence);
    }
    json.writeEndObject();
    return take();
  }

  private void begin(EventType<?> type, ProcessInfo process, long timeNs) {
    json.writeStartObject();
    fields.text("type", type.name());
    PartFields.writeProcess(fields, process);
    fields.number("time_ns", timeNs);
  }

  private byte[] take() {
    json.flush();
    byte[] bytes = written.toByteArray();
    written.reset();
    return bytes;
  }

  private byte[] encodeSpan(Site site, long timeNs, long durationNs, long selfNs, long sequence) {
    Template template = templates.get(site);
    if (template == null) {
      template = newTemplate(site);
    }
    int at = put(template.head, timeNs, 0);
    at = put(template.middle, durationNs, at);
    at = put(SELF, selfNs, at);
    at = sequence == UNNUMBERED ? at : put(SEQUENCE, sequence, at);
    text[at] = '}';
    return Arrays.copyOf(text, at + 1);
  }

  private int put(byte[] before, long number, int at) {
    System.arraycopy(before, 0, text, at, before.length);
    return NumberOutput.outputLong(number, text, at + before.length);
  }

  private Template newTemplate(Site site) {
    begin(EventType.of(Span.of(site, 0, 0, 0, false)), site.process(), 0);
    byte[] head = takeWithoutZero();
    PartFields.writeSite(fields, site);
    fields.number(EventType.DURATION_FIELD, 0);
    byte[] middle = takeWithoutZero();
    json.writeEndObject();
    take();

    int length = head.length + middle.length + NUMBERS_LIMIT_BYTES;
    text = text.length < length ? new byte[length] : text;
    templateBytes += length;
    if (templateBytes > TEMPLATES_LIMIT_BYTES) {
      templates.clear();
      templateBytes = length;
    }
    Template template = new Template(head, middle);
    templates.put(site, template);
    return template;
  }

  private byte[] takeWithoutZero() {
    byte[] bytes = take();
    return Arrays.copyOf(bytes, bytes.length - 1);
  }
}
