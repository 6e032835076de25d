package io.kymo.emitter;

import io.kymo.events.DeepCopy;
import io.kymo.events.OpenWork;
import io.kymo.events.Site;
import io.kymo.events.Timing;
import org.jspecify.annotations.Nullable;

/** Work that has begun. Frames are reused, so that a begin allocates nothing. */
final class Frame {
  /** The id of a region or copy, which no end callback names. */
  static final long NO_ID = 0;

  Site site;
  long id;
  long startNs;
  long selfNs;

  /** It is incomplete if the process has had more gaps than this when it ends. */
  int gapsBefore;

  /** For a region, the scope to return to. */
  @Nullable Scope outer;

  DeepCopy.@Nullable Transfer transfer;

  /** Present where the device is to time it. */
  @Nullable Launch launch;

  Frame(Site site) {
    this.site = site;
  }

  OpenWork describe() {
    return site.kind().isKernel() && site.timing() != Timing.HOST
        ? new OpenWork(
            site.thread(), site.kind(), site.name(), startNs, site.device(), site.timing())
        : new OpenWork(site.thread(), site.kind(), site.name(), startNs);
  }
}
