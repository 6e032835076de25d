package io.kymo.events;

/** Something that a reader of the figures must know, such as that a filter was applied. */
public record Notice(ProcessInfo process, long timeNs, String text) implements Event {}
