/** The {@link io.kymo.sinks.Sink} contract. Each package below holds one family of sinks. */
@NullMarked
package io.kymo.sinks;

import org.jspecify.annotations.NullMarked;
