package io.kymo.events.plugin;

/**
 * A processor or a sink. For the command line to make one, it needs a constructor without
 * parameters.
 */
public interface Plugin {

  /** Names it in reports, and on the command line. By default, the simple name of its class. */
  default String name() {
    Class<?> type = getClass();
    return (type.isAnonymousClass() || type.isHidden() ? type.getNestHost() : type).getSimpleName();
  }

  /**
   * Takes the settings that the user gave, as in {@code SlowKernels(over=5ms)}. The command line
   * calls it once, before any event. A setting that is not asked for here is an error.
   *
   * @throws IllegalArgumentException to refuse them, with a message for the user
   */
  default void configure(Settings settings) {}

  /** How it gets the stream. The setting {@code delivery} overrides this. */
  default Delivery delivery() {
    return Delivery.INLINE;
  }
}
