package io.kymo.events.plugin;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Finds the word that a user may have meant. */
public final class Spelling {
  private Spelling() {}

  private static final int LISTED = 8;

  /** Says that a word is unknown, with the nearest known one, or all of them if they are few. */
  public static String unknown(String what, String word, Collection<String> known) {
    String advice =
        nearest(word, known)
            .map(meant -> ". Did you mean " + meant + "?")
            .orElse(
                known.isEmpty() || known.size() > LISTED
                    ? ""
                    : ". Known: " + String.join(", ", known));
    return "unknown " + what + " '" + word + "'" + advice;
  }

  /** The known word that differs least, if in no more than about a third of its letters. */
  public static Optional<String> nearest(String word, Collection<String> known) {
    return known.stream()
        .filter(other -> word.length() <= 2 * other.length() + 2)
        .filter(other -> distance(word, other) <= Math.min(4, (other.length() + 2) / 3))
        .min(Comparator.comparingInt(other -> distance(word, other)));
  }

  /** Letters added, removed, changed or swapped with a neighbour, whatever their case. */
  private static int distance(String first, String second) {
    String a = first.toLowerCase(Locale.ROOT);
    String b = second.toLowerCase(Locale.ROOT);
    int[][] edits = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          edits[i][j] = i + j;
          continue;
        }
        int changed = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        edits[i][j] = Math.min(changed, 1 + Math.min(edits[i - 1][j], edits[i][j - 1]));
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
      }
    }
    return edits[a.length()][b.length()];
  }
}
