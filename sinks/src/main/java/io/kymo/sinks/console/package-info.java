/** The report for people, as plain text. */
@NullMarked
package io.kymo.sinks.console;

import org.jspecify.annotations.NullMarked;
