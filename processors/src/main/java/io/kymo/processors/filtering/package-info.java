/** Narrowing the stream by name, kind and region. */
@NullMarked
package io.kymo.processors.filtering;

import org.jspecify.annotations.NullMarked;
