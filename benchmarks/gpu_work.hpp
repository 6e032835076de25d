// A kernel of a chosen length, for the GPU benchmarks.
#pragma once

#include <Kokkos_Core.hpp>

using Floats = Kokkos::View<float *>;

// Few enough that two streams fit on the GPU at once.
constexpr int SPIN_THREADS = 8192;

inline Kokkos::RangePolicy<Kokkos::Cuda> on(const Kokkos::Cuda &stream) {
  return {stream, 0, SPIN_THREADS};
}

// A fixed amount of arithmetic, so that a tool which slows the GPU shows.
struct Spin {
  // Measured on an H100. On another GPU all lengths scale alike.
  static constexpr double EMPTY_US = 1.1, ROUNDS_PER_US = 447;

  Floats out;
  int rounds;

  Spin(Floats into, double us)
      : out(into), rounds(static_cast<int>(std::max(0.0, us - EMPTY_US) * ROUNDS_PER_US)) {}

  KOKKOS_FUNCTION float value(int i) const {
    float x = i * 1e-5f;
    for (int round = 0; round < rounds; round++) x = x * x - 1.7f;
    return x;
  }

  KOKKOS_FUNCTION void operator()(int i) const { out(i) = value(i); }
};
