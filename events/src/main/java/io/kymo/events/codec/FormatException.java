package io.kymo.events.codec;

/** Input that is not what its format requires. The message names the cause. */
public final class FormatException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public FormatException(String message) {
    super(message);
  }
}
