package io.kymo.events;

/** One deep copy. Its name is its two spaces, as in {@code Host -> Cuda}. */
public record DeepCopy(
    Site site, long timeNs, long durationNs, long selfNs, boolean incomplete, Transfer transfer)
    implements Span {

  /** What was copied where. */
  public record Transfer(
      String fromSpace, String fromLabel, String toSpace, String toLabel, long bytes) {}
}
