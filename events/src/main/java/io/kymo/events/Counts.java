package io.kymo.events;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * What became of callbacks. The application made {@code received + dropped}.
 *
 * @param unmatched those received that had no partner
 * @param blockedNs time that the application waited for room, by what it waited for
 * @param untimed launches that were received, but whose device time was dropped or cut off
 */
public record Counts(
    long received, long dropped, long unmatched, Map<String, Long> blockedNs, long untimed) {
  public static final Counts NONE = new Counts(0, 0, 0, Map.of());

  public Counts {
    blockedNs = Collections.unmodifiableMap(new TreeMap<>(blockedNs));
  }

  public Counts(long received, long dropped, long unmatched, Map<String, Long> blockedNs) {
    this(received, dropped, unmatched, blockedNs, 0);
  }

  public long totalBlockedNs() {
    long total = 0;
    for (long ns : blockedNs.values()) {
      total = Amounts.plus(total, ns);
    }
    return total;
  }

  public Counts plus(Counts other) {
    Map<String, Long> blocked = new HashMap<>(blockedNs);
    other.blockedNs.forEach((name, ns) -> blocked.merge(name, ns, Amounts::plus));
    return new Counts(
        Amounts.plus(received, other.received),
        Amounts.plus(dropped, other.dropped),
        Amounts.plus(unmatched, other.unmatched),
        blocked,
        Amounts.plus(untimed, other.untimed));
  }
}
