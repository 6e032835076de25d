/** Time per kernel, region, section and fence. */
@NullMarked
package io.kymo.processors.timing;

import org.jspecify.annotations.NullMarked;
