/** The command line, which wires sources, processors and sinks together. */
@NullMarked
package io.kymo.deployment;

import org.jspecify.annotations.NullMarked;
