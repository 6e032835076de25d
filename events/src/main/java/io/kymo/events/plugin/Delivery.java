package io.kymo.events.plugin;

/** How a processor or sink gets the stream. Each way gives it every event, in order. */
public enum Delivery {
  /**
   * On a thread of its own, which it may block. If it falls behind it holds the stream up, and so
   * the application. If it hangs for 10 s it is detached.
   */
  INLINE,

  /** As {@link #INLINE}, but what it has not yet taken waits on disk, and the stream goes on. */
  SPOOLED,

  /** On the pipeline's own thread, with no guard against a hang. The built-in ones run so. */
  DIRECT
}
