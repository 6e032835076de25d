/**
 * The ways to set an option besides its flag: variables, a TOML file and a program's own string.
 */
@NullMarked
package io.kymo.deployment.config;

import org.jspecify.annotations.NullMarked;
