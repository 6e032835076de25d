package io.kymo.emitter;

import io.kymo.events.ProcessInfo;
import io.kymo.events.RegionPath;
import io.kymo.events.Site;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One region path on one thread, with the sites and inner scopes seen there. */
final class Scope {
  /** Bounds what the scopes of one process remember. */
  static final class Budget {
    static final int SITES = 262_144;

    int scopes = 65_536;
    int sites = SITES;
  }

  final RegionPath path;
  private final ProcessInfo process;
  private final int thread;
  private final Budget budget;
  private final Map<Label, Site> sites = new HashMap<>();
  private final Map<Label, Scope> inner = new HashMap<>();

  Scope(ProcessInfo process, int thread, RegionPath path, Budget budget) {
    this.process = process;
    this.thread = thread;
    this.path = path;
    this.budget = budget;
  }

  Site site(Label label) {
    Site site = sites.get(label);
    return site != null ? site : newSite(label);
  }

  private Site newSite(Label label) {
    Site site = new Site(process, thread, label.kind, label.name, path, label.device, label.timing);
    if (budget.sites > 0) {
      budget.sites--;
      sites.put(label, site);
    }
    return site;
  }

  /** Null if the process has too many distinct paths for another. */
  @Nullable Scope enter(Label region) {
    Scope scope = inner.get(region);
    if (scope == null && budget.scopes > 0) {
      budget.scopes--;
      scope = new Scope(process, thread, path.child(region.name), budget);
      inner.put(region, scope);
    }
    return scope;
  }
}
