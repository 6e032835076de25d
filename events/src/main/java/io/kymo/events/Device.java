package io.kymo.events;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where work ran.
 *
 * @param index the GPU's ordinal as the process sees it
 * @param instance the execution space instance, such as a stream; 0 for a fence of all of them, and
 *     for work that Kokkos ran on none
 * @param stream the vendor's number for the stream, where the device has timed the work
 */
public record Device(Backend backend, int index, int instance, @Nullable Integer stream) {
  public Device(Backend backend, int index, int instance) {
    this(backend, index, instance, null);
  }

  /** Kokkos's backends, in the order of its device ids. */
  public enum Backend {
    SERIAL,
    OPENMP,
    CUDA,
    HIP,
    OPENMPTARGET,
    HPX,
    THREADS,
    SYCL,
    OPENACC,
    UNKNOWN;

    /** Whether a kernel has ended when its launch returns. */
    public boolean isSynchronous() {
      return this == SERIAL || this == OPENMP || this == THREADS;
    }
  }

  private static final int DEEP_COPY_FENCE = 0xffffff;

  /** Decodes a Kokkos device id: 8 bits of backend, 7 of device and 17 of instance. */
  public static Device fromKokkosId(int id) {
    Backend[] backends = Backend.values();
    int low = (id & DEEP_COPY_FENCE) == DEEP_COPY_FENCE ? 0 : id;
    return new Device(
        backends[Math.min(id >>> 24, backends.length - 1)], (low >>> 17) & 0x7f, low & 0x1ffff);
  }

  // The generated methods are slow to link, and these run while the first kernels queue up.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Device that
        && backend == that.backend
        && index == that.index
        && instance == that.instance
        && Objects.equals(stream, that.stream);
  }

  @Override
  public int hashCode() {
    return ((backend.hashCode() * 31 + index) * 31 + instance) * 31 + Objects.hashCode(stream);
  }
}
