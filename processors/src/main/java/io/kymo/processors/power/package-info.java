/** Energy: the processor that divides each meter's readings among kernels and regions. */
@NullMarked
package io.kymo.processors.power;

import org.jspecify.annotations.NullMarked;
