// Launches the smallest kernels that Kokkos can run, so that what a tool adds is all that differs.
// Prints the nanoseconds per launch, less any pauses that keep to a rate, and the milliseconds that
// Kokkos took to start and to end.
#include <Kokkos_Core.hpp>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <thread>
#include <vector>

using Clock = std::chrono::steady_clock;

static double ns_since(Clock::time_point start) {
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

int main(int argc, char **argv) {
  if (argc < 6) {
    std::fprintf(stderr, "usage: launches COUNT NAME_LENGTH NAMES cyclic|shuffled PER_SECOND|0\n");
    return 2;
  }
  const long count = std::atol(argv[1]);
  const size_t length = std::strtoul(argv[2], nullptr, 10);
  const size_t name_count = std::strtoul(argv[3], nullptr, 10);
  const bool shuffled = std::string(argv[4]) == "shuffled";
  const double per_second = std::atof(argv[5]);
  constexpr long per_region = 64;

  // Names differ only at their end, as the instances of one template do.
  std::vector<std::string> names;
  for (size_t i = 0; i < name_count; i++) {
    const std::string number = std::to_string(1000000 + i);
    names.push_back(std::string(length - number.size(), 'k') + number);
  }
  std::vector<const std::string *> order(1 << 16);
  std::mt19937 random(1);
  for (size_t i = 0; i < order.size(); i++)
    order[i] = &names[(shuffled ? random() : i) % name_count];

  auto start = Clock::now();
  Kokkos::initialize(argc, argv);
  double outside_ns = ns_since(start);

  const std::string region = "step";
  double paused_ns = 0;
  long launched = 0;
  volatile long *const counter = &launched;
  start = Clock::now();
  for (long i = 0; i < count; i += per_region) {
    Kokkos::Profiling::pushRegion(region);
    for (long k = i; k < i + per_region && k < count; k++) {
      Kokkos::parallel_for(*order[k % order.size()], Kokkos::RangePolicy<Kokkos::Serial>(0, 1),
                           [=](int) { *counter = *counter + 1; });
    }
    Kokkos::Profiling::popRegion();
    if (per_second > 0) {
      const auto pause = Clock::now();
      std::this_thread::sleep_until(start + std::chrono::duration<double>((i + 64) / per_second));
      paused_ns += ns_since(pause);
    }
  }
  const double loop_ns = ns_since(start) - paused_ns;

  start = Clock::now();
  Kokkos::finalize();
  outside_ns += ns_since(start);
  std::printf("launches %.2f %.1f\n", loop_ns / count, outside_ns / 1e6);
  return launched == count ? 0 : 1;
}
