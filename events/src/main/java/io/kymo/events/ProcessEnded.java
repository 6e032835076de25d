package io.kymo.events;

/**
 * A process's last fact. The {@link Tick} before it lists what was left open.
 *
 * @param cause how it ended, in words
 */
public record ProcessEnded(ProcessInfo process, long timeNs, ProcessState state, String cause)
    implements Event {}
