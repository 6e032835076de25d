package io.kymo.emitter;

import java.util.Objects;

/** Reads the words of a record after its first, and never past them. */
final class Payload {
  private final RingFile file;
  private final int end;
  private int at;

  Payload(RingFile file, int firstWord, int words) {
    this.file = file;
    at = firstWord;
    end = firstWord + words;
  }

  long number() {
    return file.words.get(Objects.checkIndex(at++, end));
  }

  /** A number further on, which stays unread. */
  long peek(int skipped) {
    return file.words.get(Objects.checkIndex(at + skipped, end));
  }

  /** The next words, as a payload of their own. */
  Payload take(long words) {
    Objects.checkFromIndexSize(at, words, end);
    at += (int) words;
    return new Payload(file, at - (int) words, (int) words);
  }

  /** A size that does not fit a signed number is no real one. */
  long bytes() {
    long bytes = number();
    return bytes < 0 ? Long.MAX_VALUE : bytes;
  }

  String text() {
    long length = number();
    Objects.checkFromIndexSize(0, length, (long) (end - at) * Long.BYTES);
    byte[] content = file.bytesAt(at, (int) length);
    at += (content.length + Long.BYTES - 1) / Long.BYTES;
    return Utf8.decode(content);
  }

  /** Copies what is left of it to another place in the file, and returns how many words. */
  int copyTo(int word) {
    file.words.put(word, file.words, at, end - at);
    return end - at;
  }

  int remainingWords() {
    return end - at;
  }
}
