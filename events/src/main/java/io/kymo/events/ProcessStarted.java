package io.kymo.events;

/** A process's first event. */
public record ProcessStarted(ProcessInfo process, long timeNs, String command) implements Event {}
