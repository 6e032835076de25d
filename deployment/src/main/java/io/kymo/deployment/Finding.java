package io.kymo.deployment;

/** One line of {@code kymo doctor}. Unless all is well, the text says what to do. */
record Finding(String verdict, String text) {
  static final String FAILED = "FAIL";

  static Finding ok(String text) {
    return new Finding("ok", text);
  }

  /** Kymo works, but not at its best. */
  static Finding note(String text) {
    return new Finding("note", text);
  }

  static Finding failed(String text) {
    return new Finding(FAILED, text);
  }
}
