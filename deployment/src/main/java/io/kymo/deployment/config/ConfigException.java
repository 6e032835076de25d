package io.kymo.deployment.config;

/** A mistake in the configuration. Its message names the place, and may have several lines. */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public ConfigException(String message) {
    super(message);
  }
}
