package io.kymo.events;

/**
 * A callback whose partner never came, such as a pop with no push.
 *
 * @param what which callback, in words
 */
public record Unmatched(ProcessInfo process, long timeNs, int thread, String what)
    implements Event {}
