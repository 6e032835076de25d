// Launches kernels of given lengths on an NVIDIA GPU, and prints each case's microseconds per
// launch:
//   gpu_launches SECONDS CASE...
// A case is a kernel's length in microseconds, as in "6"; "6x2" alternates between two streams, and
// "triad" streams through 768 MiB with many small blocks.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <functional>
#include <string>

#include "gpu_work.hpp"

constexpr int TRIAD_ELEMENTS = 1 << 26;

// Times a count of launches that depends only on the case, so that every tool sees the same work.
void measure(const std::string &name, double seconds, double expected_us,
             const std::function<void(long)> &launch) {
  long count = static_cast<long>(seconds * 1e6 / expected_us);
  for (long i = 0; i < count / 10; i++) launch(i);
  Kokkos::fence();
  Kokkos::Timer timer;
  for (long i = 0; i < count; i++) launch(i);
  Kokkos::fence();
  std::printf("%s %.3f %ld\n", name.c_str(), timer.seconds() * 1e6 / count, count + count / 10);
}

void measure_triad(double seconds) {
  Floats a("a", TRIAD_ELEMENTS), b("b", TRIAD_ELEMENTS), c("c", TRIAD_ELEMENTS);
  auto body = KOKKOS_LAMBDA(int i) { a(i) = b(i) + 3 * c(i); };
  measure("triad", seconds, 300,
          [&](long) { Kokkos::parallel_for("triad", TRIAD_ELEMENTS, body); });
}

int main(int count, char **words) {
  Kokkos::ScopeGuard kokkos(count, words);
  double seconds = std::stod(words[1]);
  Floats out("out", SPIN_THREADS);
  auto streams = Kokkos::Experimental::partition_space(Kokkos::Cuda(), 1, 1);
  for (int word = 2; word < count; word++) {
    std::string name = words[word];
    if (name == "triad") {
      measure_triad(seconds);
      continue;
    }
    double us = std::stod(name);
    int stream_count = name.find("x2") == std::string::npos ? 1 : 2;
    Spin spin(out, us);
    measure(name, seconds, std::max(us, 6.0),
            [&](long i) { Kokkos::parallel_for(name, on(streams[i % stream_count]), spin); });
  }
}
