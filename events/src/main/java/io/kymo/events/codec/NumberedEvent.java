package io.kymo.events.codec;

import io.kymo.events.Event;

/** An event with its place among those of its process, as one JSON object holds it. */
public record NumberedEvent(long sequence, Event event) {
  static final String SEQUENCE_FIELD = "seq";

  /**
   * The inverse of {@link JsonEncoder#encode(Event, long)}.
   *
   * @throws FormatException if the bytes are anything else
   */
  public static NumberedEvent parse(byte[] json) {
    return Json.decode(
        json,
        in -> {
          Event event =
              EventType.named(in.text("type"))
                  .reader()
                  .read(in, PartFields.readProcess(in), in.number("time_ns"));
          return new NumberedEvent(sequenceOf(in), event);
        });
  }

  static long sequenceOf(FieldReader in) {
    long sequence = in.amount(SEQUENCE_FIELD);
    if (sequence > 1L << 53) {
      throw new FormatException("\"" + SEQUENCE_FIELD + "\" is too large");
    }
    return sequence;
  }
}
