/** The two encodings of events, JSON and packed, and the summary's JSON. */
@NullMarked
package io.kymo.events.codec;

import org.jspecify.annotations.NullMarked;
