package io.kymo.emitter;

import io.kymo.events.DeepCopy;
import io.kymo.events.Device;
import io.kymo.events.Kernel;
import io.kymo.events.Kind;
import io.kymo.events.Site;
import io.kymo.events.Span;
import io.kymo.events.Timing;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A kernel or copy whose span waits for the device's times. */
final class Launch {
  /** The copy that this kernel carries out. */
  @Nullable Launch copy;

  /** Its submissions and kernels that may yet add to its time. */
  int awaited;

  /** Some of its time will never be known. */
  boolean untimed;

  /** As the host saw it; present once it has ended there. */
  @Nullable Span onHost;

  /** Where its first piece of work ran; absent without any. */
  @Nullable Device device;

  long startNs = Long.MAX_VALUE;
  long durationNs;
  long kernelNs;

  /** Another kernel has begun before its end, so it has thrown and submits nothing more. */
  boolean abandoned;

  /** Before this kernel ends on the host. */
  void carryOut(@Nullable Launch around) {
    copy = around;
    if (around != null) {
      around.awaited++;
    }
  }

  void addWork(Device where, long workStartNs, long workNs) {
    if (workStartNs < startNs) {
      startNs = workStartNs;
      device = where;
    }
    durationNs += workNs;
  }

  /** Passes a finished kernel's time on to its copy. */
  void addKernel(Launch kernel) {
    awaited--;
    untimed |= kernel.untimed;
    if (kernel.device != null) {
      addWork(kernel.device, kernel.startNs, kernel.durationNs);
      kernelNs += kernel.durationNs;
    }
  }

  /** Its span, on the instance of its site that {@code share} gives. */
  Span toSpan(Span host, UnaryOperator<Site> share) {
    Site site = host.site();
    boolean ran = !untimed && device != null;
    if (!untimed && device != null) {
      int instance = site.device() == null ? 0 : site.device().instance();
      site =
          site.on(
              new Device(device.backend(), device.index(), instance, device.stream()),
              Timing.DEVICE);
    } else if (untimed || site.kind() == Kind.COPY) {
      // A copy that gave the device nothing to do was made by the host.
      site = site.on(site.device(), untimed ? Timing.LAUNCH : Timing.HOST);
    }
    site = share.apply(site);
    long timeNs = ran ? startNs : host.timeNs();
    long ns = site.timing() == Timing.DEVICE ? durationNs : host.durationNs();
    return host instanceof DeepCopy hostCopy
        ? new DeepCopy(
            site,
            timeNs,
            ns,
            host.selfNs(),
            host.incomplete(),
            hostCopy.transfer(),
            ran ? kernelNs : 0)
        : new Kernel(site, timeNs, ns, host.selfNs(), host.incomplete());
  }
}
