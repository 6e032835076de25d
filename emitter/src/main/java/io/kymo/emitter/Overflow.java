package io.kymo.emitter;

/** What an application does when its events are not taken as fast as it makes them. */
public enum Overflow {
  /** Wait, for as long as the reader lives and progresses. */
  BLOCK,
  /** Never wait: drop callbacks, and count them. */
  DROP
}
