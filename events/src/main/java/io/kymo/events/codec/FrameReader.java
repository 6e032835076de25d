package io.kymo.events.codec;

import io.kymo.events.Batch;
import io.kymo.events.Site;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Decodes frames that arrive one by one, on one thread. */
public final class FrameReader {
  private final Map<Site, Site> knownSites = new HashMap<>();

  /**
   * All the frame's events, in at least one batch.
   *
   * @throws FormatException unless the bytes are whole frames, and nothing else
   */
  public List<Batch> read(byte[] frame) {
    PackedReader reader = new PackedReader(new ByteArrayInputStream(frame), knownSites);
    List<Batch> batches = new ArrayList<>();
    for (Batch batch; (batch = reader.next()) != null; ) {
      batches.add(batch);
    }
    if (batches.isEmpty() || !reader.losses().isEmpty()) {
      throw new FormatException("it is not a whole frame");
    }
    return batches;
  }
}
