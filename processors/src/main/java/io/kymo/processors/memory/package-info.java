/** Bytes per memory space, and deep copies between spaces. */
@NullMarked
package io.kymo.processors.memory;

import org.jspecify.annotations.NullMarked;
