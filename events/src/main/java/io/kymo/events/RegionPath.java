package io.kymo.events;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A thread's open regions, outermost first. Paths share their common beginnings. */
public final class RegionPath implements Comparable<RegionPath> {
  /** Outside every region. */
  public static final RegionPath ROOT = new RegionPath(null, "");

  private final @Nullable RegionPath parent;
  private final String name;
  private final int depth;
  private final int hash;

  private RegionPath(@Nullable RegionPath parent, String name) {
    this.parent = parent;
    this.name = name;
    this.depth = parent == null ? 0 : parent.depth + 1;
    this.hash = parent == null ? 0 : parent.hash * 1_000_003 + name.hashCode() + 1;
  }

  public static RegionPath of(List<String> names) {
    RegionPath path = ROOT;
    for (String name : names) {
      path = path.child(name);
    }
    return path;
  }

  public RegionPath child(String name) {
    return new RegionPath(this, name);
  }

  /** The path without its innermost region; the root is its own parent. */
  public RegionPath parent() {
    return parent == null ? this : parent;
  }

  /** The innermost region's name; empty for the root. */
  public String name() {
    return name;
  }

  public int depth() {
    return depth;
  }

  public List<String> names() {
    String[] names = new String[depth];
    for (RegionPath at = this; at.depth > 0; at = at.parent()) {
      names[at.depth - 1] = at.name;
    }
    return List.of(names);
  }

  /** Orders paths as a tree is read: each just before those inside it. */
  @Override
  public int compareTo(RegionPath other) {
    int order = Integer.compare(depth, other.depth);
    RegionPath a = this;
    RegionPath b = other;
    while (a.depth > b.depth) {
      a = a.parent();
    }
    while (b.depth > a.depth) {
      b = b.parent();
    }
    for (; a.depth > 0; a = a.parent(), b = b.parent()) {
      int names = a.name.compareTo(b.name);
      order = names != 0 ? names : order;
    }
    return order;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof RegionPath that && hash == that.hash && compareTo(that) == 0);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return String.join("/", names());
  }
}
