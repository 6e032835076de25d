package io.kymo.events.codec;

import io.kymo.events.Event;
import java.io.OutputStream;
import tools.jackson.core.JsonGenerator;

/** Writes events as JSON Lines: one self-contained object per line. */
public final class JsonEventWriter {
  private final JsonGenerator json;
  private final JsonFieldWriter fields;

  public JsonEventWriter(OutputStream out) {
    json = Json.generator(out);
    fields = new JsonFieldWriter(json);
  }

  public void write(Event event) {
    EventType<?> type = EventType.of(event);
    json.writeStartObject();
    fields.text("type", type.name());
    PartFields.writeProcess(fields, event.process());
    fields.number("time_ns", event.timeNs());
    type.write(fields, event);
    json.writeEndObject();
    json.writeRaw('\n');
  }

  /** Passes every line so far to the stream, and flushes that. */
  public void flush() {
    json.flush();
  }
}
