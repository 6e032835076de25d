package io.kymo.events.codec;

import io.kymo.events.Batch;
import io.kymo.events.Event;
import io.kymo.events.ProcessInfo;
import io.kymo.events.ProcessStarted;
import io.kymo.events.Window;
import io.kymo.events.summary.ProcessSummary;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.exc.UnexpectedEndOfInputException;

/**
 * Reads any sequence of JSON events and summaries. A summary comes out as the events of {@link
 * ProcessSummary#toEvents}. Windows that were stored as events are skipped, since processors make
 * them again from the events beside them.
 */
public final class JsonReader implements EventReader {
  private static final int BATCH_EVENTS = 2048;

  private final JsonParser parser;
  private final Queue<Event> pending = new ArrayDeque<>();
  private final List<String> losses = new ArrayList<>();
  private final Map<String, ProcessInfo> processes = new HashMap<>();
  private final Map<String, Sequences> sequences = new HashMap<>();
  private boolean anyValue;
  private boolean ended;

  public JsonReader(InputStream in) {
    parser = Json.parser(in);
  }

  @Override
  public @Nullable Batch next() {
    Event first = peek();
    if (first == null) {
      return null;
    }
    List<Event> events = new ArrayList<>();
    Event next;
    do {
      events.add(pending.remove());
      next = peek();
    } while (next != null
        && next.process().equals(first.process())
        && !(next instanceof ProcessStarted)
        && events.size() < BATCH_EVENTS);
    return Batch.of(first.process(), events);
  }

  @Override
  public List<String> losses() {
    return List.copyOf(losses);
  }

  private @Nullable Event peek() {
    while (pending.isEmpty() && !ended) {
      readValue();
    }
    return pending.peek();
  }

  private void readValue() {
    try {
      ended = parser.nextToken() == null;
      if (!ended) {
        decode(new JsonFieldReader(Json.readObject(parser)));
        anyValue = true;
      }
    } catch (JacksonException e) {
      if (!(e instanceof UnexpectedEndOfInputException) && !isAtEnd()) {
        throw atLine(e.getOriginalMessage());
      } else if (!anyValue) {
        throw atLine("the JSON is cut short or invalid: " + e.getOriginalMessage());
      }
      losses.add("it ends in the middle of line " + parser.currentLocation().getLineNr());
      ended = true;
    } catch (FormatException | IllegalArgumentException e) {
      throw atLine(e.getMessage());
    }
  }

  /** A value that is cut inside a word, such as "tru", fails as an invalid one. */
  private boolean isAtEnd() {
    try {
      ByteArrayOutputStream buffered = new ByteArrayOutputStream();
      return parser.releaseBuffered(buffered) == 0
          && (!(parser.streamReadInputSource() instanceof InputStream in) || in.read() < 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void decode(JsonFieldReader in) {
    if (in.object().containsKey("schema")) {
      SummaryJson.read(in).forEach(process -> pending.addAll(process.toEvents().events()));
    } else if (in.object().containsKey("type")) {
      EventType<?> type = EventType.named(in.text("type"));
      if (!Window.class.isAssignableFrom(type.type()) && !isRepeat(in)) {
        pending.add(type.reader().read(in, processOf(in), in.number("time_ns")));
      }
    } else {
      throw new FormatException("this is neither a Kymo summary nor a Kymo event");
    }
  }

  /** Lines saved from a Kafka topic are numbered, and may have been sent twice. */
  private boolean isRepeat(JsonFieldReader in) {
    if (!in.object().containsKey(NumberedEvent.SEQUENCE_FIELD)) {
      return false;
    }
    Sequences seen = sequences.computeIfAbsent(in.text("id"), id -> new Sequences());
    long number = NumberedEvent.sequenceOf(in);
    boolean repeat = seen.containsAny(number, 1);
    seen.add(number, 1);
    return repeat;
  }

  private ProcessInfo processOf(FieldReader in) {
    ProcessInfo stated = PartFields.readProcess(in);
    ProcessInfo known =
        processes.computeIfAbsent(stated.id() + "@" + stated.epochSeconds(), id -> stated);
    if (!known.equals(stated)) {
      throw new FormatException(
          "process " + stated.id() + " has another host, pid, job or rank than on an earlier line");
    }
    return known;
  }

  private FormatException atLine(@Nullable String cause) {
    return new FormatException("line " + parser.currentLocation().getLineNr() + ": " + cause);
  }
}
