package io.kymo.events;

/**
 * Callbacks were lost at about this time.
 *
 * @param dropped how many, exactly
 */
public record Gap(ProcessInfo process, long timeNs, long dropped) implements Event {}
