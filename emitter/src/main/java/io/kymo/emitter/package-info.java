/**
 * The sources of live events: {@link io.kymo.emitter.Collector} for Kokkos processes, and {@link
 * io.kymo.emitter.Emitter} for Java callers.
 */
@NullMarked
package io.kymo.emitter;

import org.jspecify.annotations.NullMarked;
