package io.kymo.events;

/** An instant that the application named with {@code markEvent}. */
public record Mark(ProcessInfo process, long timeNs, int thread, String name) implements Event {}
