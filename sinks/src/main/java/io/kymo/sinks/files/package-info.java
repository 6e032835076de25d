/** Sinks that write files, and the source that reads them back. */
@NullMarked
package io.kymo.sinks.files;

import org.jspecify.annotations.NullMarked;
