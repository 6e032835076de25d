package io.kymo.deployment;

/** The user asked for something that cannot be done; the message says why. */
final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  UsageException(String message) {
    super(message);
  }
}
