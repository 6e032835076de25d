package io.kymo.events;

/**
 * One deep copy. Its name is its two spaces, as in {@code Host -> Cuda}.
 *
 * @param kernelNs the part of its device time that is of kernels inside it, which are spans too
 */
public record DeepCopy(
    Site site,
    long timeNs,
    long durationNs,
    long selfNs,
    boolean incomplete,
    Transfer transfer,
    long kernelNs)
    implements Span {
  public DeepCopy(
      Site site, long timeNs, long durationNs, long selfNs, boolean incomplete, Transfer transfer) {
    this(site, timeNs, durationNs, selfNs, incomplete, transfer, 0);
  }

  /** What was copied where. */
  public record Transfer(
      String fromSpace, String fromLabel, String toSpace, String toLabel, long bytes) {}
}
