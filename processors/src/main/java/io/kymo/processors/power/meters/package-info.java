/**
 * A node's energy meters: finding them, reading them, and putting their samples into the stream.
 */
@NullMarked
package io.kymo.processors.power.meters;

import org.jspecify.annotations.NullMarked;
