/** What a Kokkos process did, and what processors made of it, as immutable values. */
@NullMarked
package io.kymo.events;

import org.jspecify.annotations.NullMarked;
