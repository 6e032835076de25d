package io.kymo.emitter;

/**
 * The options that a process gives itself: {@code --kokkos-tools-args}, and the configuration of a
 * linked-in connector.
 *
 * @param text empty if there are none
 * @param folder the process's working folder; empty if unknown
 * @param shared whether other tools in the process get the same text
 */
public record ToolArguments(String text, String folder, boolean shared) {}
