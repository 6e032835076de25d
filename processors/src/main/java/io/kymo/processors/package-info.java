/**
 * The {@link io.kymo.processors.Processor} contract, and the pipeline that runs processors and
 * feeds sinks.
 */
@NullMarked
package io.kymo.processors;

import org.jspecify.annotations.NullMarked;
