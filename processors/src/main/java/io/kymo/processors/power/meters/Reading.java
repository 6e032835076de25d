package io.kymo.processors.power.meters;

import java.io.IOException;

/** One number from a driver. */
interface Reading {
  long get() throws IOException;
}
