/** What processors and sinks have in common: a name, settings and a way of delivery. */
@NullMarked
package io.kymo.events.plugin;

import org.jspecify.annotations.NullMarked;
