// Kernels of very different power on an NVIDIA GPU, in a mix that varies or one at a time:
//   power_mix SECONDS HOLD_MS KERNEL...
// Every HOLD_MS it draws new odds for the kernels; with 0 it takes them in turn. It reads NVML's
// counter itself, and prints the watts of the second half, then the joules and seconds of the
// whole.
#include <dlfcn.h>

#include <Kokkos_Core.hpp>
#include <chrono>
#include <cstdio>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

using Floats = Kokkos::View<float *>;
using Kernels = std::map<std::string, std::function<void()>>;

constexpr int ELEMENTS = 1 << 26;
constexpr int THREADS = 1 << 19;

KOKKOS_INLINE_FUNCTION unsigned scramble(unsigned bits) {
  bits = (bits ^ bits >> 16) * 0x45d9f3bu;
  bits = (bits ^ bits >> 16) * 0x45d9f3bu;
  return bits ^ bits >> 16;
}

// A chaotic map on several values at once, so that every bit keeps changing.
template <class Real> KOKKOS_INLINE_FUNCTION float churn(float seed, int rounds) {
  Real a = seed, b = seed / 2, c = seed / 3, d = seed / 5;
  for (int round = 0; round < rounds; round++) {
    a = a * a - Real(1.9), b = b * b - Real(1.8), c = c * c - Real(1.7), d = d * d - Real(1.6);
  }
  return static_cast<float>(a + b + c + d);
}

Kernels make_kernels() {
  Floats x("x", ELEMENTS), y("y", ELEMENTS);
  Kokkos::parallel_for(
      "fill", ELEMENTS, KOKKOS_LAMBDA(int i) { x(i) = scramble(i) / 4.3e9f; });
  Kernels kernels;
  auto add = [&](std::string name, int count, auto body) {
    kernels[name] = [=] { Kokkos::parallel_for(name, count, body); };
  };
  add(
      "spin", 1, KOKKOS_LAMBDA(int i) { y(i) = churn<float>(x(i), 60000); });
  add(
      "copy", ELEMENTS, KOKKOS_LAMBDA(int i) { y(i) = x(i); });
  add(
      "gather", ELEMENTS / 8, KOKKOS_LAMBDA(int i) { y(i) = x(scramble(i) % ELEMENTS); });
  add(
      "float", THREADS, KOKKOS_LAMBDA(int i) { y(i) = churn<float>(x(i), 4000); });
  add(
      "double", THREADS, KOKKOS_LAMBDA(int i) { y(i) = churn<double>(x(i), 2000); });
  add(
      "narrow", 8192, KOKKOS_LAMBDA(int i) { y(i) = churn<float>(x(i), 50000); });
  add(
      "both", ELEMENTS / 4, KOKKOS_LAMBDA(int i) {
        for (int at = i; at < ELEMENTS; at += ELEMENTS / 4) y(at) = churn<float>(x(at), 20);
      });
  return kernels;
}

double now_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Counter {
public:
  Counter() {
    if (call<>("nvmlInit_v2") || call("nvmlDeviceGetHandleByIndex_v2", 0u, &device)) {
      Kokkos::abort("cannot use NVML");
    }
  }

  double joules() const {
    unsigned long long millijoules = 0;
    call("nvmlDeviceGetTotalEnergyConsumption", device, &millijoules);
    return millijoules / 1e3;
  }

  double joules_at_next_step() const {
    double before = joules(), after;
    while ((after = joules()) == before) continue;
    return after;
  }

private:
  template <class... Arguments> int call(const char *name, Arguments... arguments) const {
    void *function = library ? dlsym(library, name) : nullptr;
    return function ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) : -1;
  }

  void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  void *device = nullptr;
};

void run(const std::vector<std::function<void()>> &chosen, double seconds, double hold_s) {
  static std::mt19937 random(1);
  std::gamma_distribution<> draw_odds(0.5);
  std::discrete_distribution<size_t> pick;
  double end_s = now_s() + seconds, redraw_s = 0;
  for (size_t turn = 0; now_s() < end_s; turn++) {
    if (now_s() > redraw_s) {
      std::vector<double> odds(chosen.size());
      for (double &each : odds) each = draw_odds(random);
      pick = {odds.begin(), odds.end()};
      redraw_s = now_s() + hold_s;
    }
    chosen[hold_s > 0 ? pick(random) : turn % chosen.size()]();
    if (turn % 16 == 15) Kokkos::fence(); // keeps the queue short
  }
  Kokkos::fence();
}

int main(int count, char **words) {
  Counter counter;
  Kokkos::ScopeGuard kokkos(count, words);
  if (count < 4) Kokkos::abort("usage: power_mix SECONDS HOLD_MS KERNEL...");
  double start_j = counter.joules_at_next_step(), start_s = now_s();
  Kernels kernels = make_kernels();
  std::vector<std::function<void()>> chosen;
  for (int i = 3; i < count; i++) chosen.push_back(kernels.at(words[i]));
  Kokkos::Profiling::pushRegion("mix");
  run(chosen, std::stod(words[1]) / 2, std::stod(words[2]) / 1e3);
  double middle_j = counter.joules(), middle_s = now_s();
  run(chosen, std::stod(words[1]) / 2, std::stod(words[2]) / 1e3);
  double late_watts = (counter.joules() - middle_j) / (now_s() - middle_s);
  Kokkos::Profiling::popRegion();
  counter.joules_at_next_step();
  std::printf("%.1f %.1f %.2f\n", late_watts, counter.joules_at_next_step() - start_j,
              now_s() - start_s);
}
