/** Makes the processors and sinks that a user names: from source files, and from jars. */
@NullMarked
package io.kymo.deployment.plugins;

import org.jspecify.annotations.NullMarked;
