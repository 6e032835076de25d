/** Answers Kokkos's tuning requests: the search, the judging of its result, and saved results. */
@NullMarked
package io.kymo.processors.tuning;

import org.jspecify.annotations.NullMarked;
