package io.kymo.emitter;

import io.kymo.events.Device;
import io.kymo.events.Kind;
import io.kymo.events.Site;
import io.kymo.events.Timing;
import org.jspecify.annotations.Nullable;

/**
 * What a begin callback says of its work. One instance per distinct value, compared by identity.
 */
final class Label {
  final Kind kind;
  final String name;
  final @Nullable Device device;
  final Timing timing;
  final boolean isSampled;

  /** A kernel that needs nothing but its begin and end. */
  final boolean isPlain;

  /** Where it was last used: nearly always where it is used next. */
  private @Nullable Scope lastScope;

  private @Nullable Site lastSite;

  Label(Kind kind, String name, @Nullable Device device, Timing timing) {
    this.kind = kind;
    this.name = name;
    this.device = device;
    isSampled = timing == Timing.SAMPLED;
    this.timing = isSampled ? Timing.LAUNCH : timing;
    isPlain = kind.isKernel() && !isSampled && timing != Timing.DEVICE;
  }

  Site siteIn(Scope scope) {
    Site site = lastSite;
    if (scope != lastScope || site == null) {
      site = scope.site(this);
      lastScope = scope;
      lastSite = site;
    }
    return site;
  }
}
