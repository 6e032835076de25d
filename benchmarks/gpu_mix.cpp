// Mixed work on an NVIDIA GPU, with the facts that Kymo's report is checked against:
//   gpu_mix events  two threads; prints each name's count, and its nanoseconds by CUDA events
//   gpu_mix held    the same, with CUPTI already taken as by another profiler
//   gpu_mix steps   a time loop with periodic and rare kernels; prints its seconds
//   gpu_mix killed  queues 40 kernels of 100 ms, and is killed after 2 s
#include <dlfcn.h>
#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <csignal>
#include <cstdio>
#include <functional>
#include <string>
#include <thread>

#include "gpu_work.hpp"

using Kokkos::Profiling::ScopedRegion;

constexpr int ROUNDS = 20;

struct Sum {
  Spin spin;
  KOKKOS_FUNCTION void operator()(int i, float &sum) const { sum += spin.value(i); }
};

struct Prefix {
  Spin spin;
  KOKKOS_FUNCTION void operator()(int i, float &sum, bool last) const {
    sum += spin.value(i);
    if (last) spin.out(i) = sum;
  }
};

// So large that Kokkos copies it to constant memory before the launch.
struct Bulky {
  Spin spin;
  char ballast[2000];
  KOKKOS_FUNCTION void operator()(int i) const { spin(i); }
};

// A kernel before the first event keeps the stream busy, so that the events time no launch delay.
void time_with_events(const Kokkos::Cuda &stream, const Floats &out, const std::string &name,
                      const std::function<void(const std::string &)> &work) {
  cudaEvent_t before, after;
  cudaEventCreate(&before);
  cudaEventCreate(&after);
  double ns = 0;
  for (int round = 0; round < ROUNDS; round++) {
    Kokkos::parallel_for("lead", on(stream), Spin(out, 300));
    cudaEventRecord(before, stream.cuda_stream());
    work(name);
    cudaEventRecord(after, stream.cuda_stream());
    cudaEventSynchronize(after);
    float ms;
    cudaEventElapsedTime(&ms, before, after);
    ns += ms * 1e6;
  }
  std::printf("%s,%d,%.0f\n", name.c_str(), ROUNDS, ns);
}

void first_thread(const Kokkos::Cuda &stream, const Floats &out, const Kokkos::View<float> &sum) {
  ScopedRegion region("first");
  time_with_events(stream, out, "for",
                   [&](auto name) { Kokkos::parallel_for(name, on(stream), Spin(out, 1000)); });
  time_with_events(stream, out, "reduce", [&](auto name) {
    Kokkos::parallel_reduce(name, on(stream), Sum{Spin(out, 2000)}, sum);
  });
  ScopedRegion inner("inner");
  time_with_events(stream, out, "scan", [&](auto name) {
    Kokkos::parallel_scan(name, on(stream), Prefix{Spin(out, 1000)});
  });
}

void second_thread(const Kokkos::Cuda &stream, const Floats &out, const Floats &large,
                   const Kokkos::View<float *, Kokkos::CudaHostPinnedSpace> &pinned) {
  ScopedRegion region("second");
  time_with_events(stream, out, "bulky", [&](auto name) {
    Kokkos::parallel_for(name, on(stream), Bulky{Spin(out, 1500), {}});
  });
  time_with_events(stream, out, "CudaHostPinned -> Cuda",
                   [&](auto) { Kokkos::deep_copy(stream, large, pinned); });
  time_with_events(stream, out, "Cuda -> CudaHostPinned",
                   [&](auto) { Kokkos::deep_copy(stream, pinned, large); });
}

__global__ void plain_cuda(Spin spin) { spin(threadIdx.x); }

__global__ void graph_node(Spin spin) { spin(threadIdx.x); }

// cuBLAS is opened at run time, so that building needs no more than Kokkos.
void call_cublas(const Floats &large) {
  ScopedRegion region("cublas");
  void *library = dlopen("libcublas.so", RTLD_NOW), *handle;
  if (!library) return;
  reinterpret_cast<int (*)(void **)>(dlsym(library, "cublasCreate_v2"))(&handle);
  auto scale = reinterpret_cast<int (*)(void *, int, const float *, float *, int)>(
      dlsym(library, "cublasSscal_v2"));
  float factor = 2;
  for (int round = 0; round < ROUNDS; round++)
    scale(handle, large.size(), &factor, large.data(), 1);
}

void outside_kokkos(const Kokkos::Cuda &stream, const Floats &out) {
  ScopedRegion region("outside");
  cudaStream_t raw = stream.cuda_stream();
  time_with_events(stream, out, "plain_cuda",
                   [&](auto) { plain_cuda<<<1, 32, 0, raw>>>(Spin(out, 800)); });
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaStreamBeginCapture(raw, cudaStreamCaptureModeGlobal);
  for (int node = 0; node < 3; node++) graph_node<<<1, 32, 0, raw>>>(Spin(out, 700));
  cudaStreamEndCapture(raw, &graph);
  cudaGraphInstantiate(&runnable, graph, 0);
  time_with_events(stream, out, "graph_node", [&](auto) { cudaGraphLaunch(runnable, raw); });
}

void run_events() {
  auto streams = Kokkos::Experimental::partition_space(Kokkos::Cuda(), 1, 1);
  Floats a("a", SPIN_THREADS), b("b", SPIN_THREADS), large("large", 1 << 25);
  Kokkos::View<float> sum("sum");
  Kokkos::View<float *, Kokkos::CudaHostPinnedSpace> pinned("pinned", large.size());
  // Code is loaded at its first launch, which events would count.
  Kokkos::parallel_reduce("warm up", on(streams[0]), Sum{Spin(a, 0)}, sum);
  Kokkos::parallel_scan("warm up", on(streams[0]), Prefix{Spin(a, 0)});
  Kokkos::parallel_for("warm up", on(streams[1]), Bulky{Spin(b, 0), {}});
  Kokkos::parallel_for("empty", Kokkos::RangePolicy<>(0, 0), Spin(a, 0));
  Kokkos::deep_copy(large, 1.5f);
  std::thread other([&] { second_thread(streams[1], b, large, pinned); });
  first_thread(streams[0], a, sum);
  other.join();
  outside_kokkos(streams[0], a);
  call_cublas(large);
}

void run_steps() {
  Kokkos::Cuda stream;
  Floats out("out", SPIN_THREADS);
  float sum;
  Kokkos::Timer timer;
  for (int step = 0; step < 10000; step++) {
    Kokkos::parallel_for("tiny", on(stream), Spin(out, 3));
    Kokkos::parallel_for("short", on(stream), Spin(out, 51));
    Kokkos::parallel_for("periodic", on(stream), Spin(out, step % 4 == 0 ? 240 : 60));
    Kokkos::parallel_for("growing", on(stream), Spin(out, 50 + step / 100));
    Kokkos::parallel_scan("scan", on(stream), Prefix{Spin(out, 20)});
    if (step % 1500 == 1499) Kokkos::parallel_for("rare", on(stream), Spin(out, 400));
    if (step % 10 == 0) Kokkos::parallel_reduce("reduce", on(stream), Sum{Spin(out, 50)}, sum);
  }
  Kokkos::fence();
  std::printf("%.4f\n", timer.seconds());
}

void run_killed() {
  Floats out("out", SPIN_THREADS);
  for (int i = 0; i < 40; i++) Kokkos::parallel_for("long", on({}), Spin(out, 100000));
  sleep(2);
  raise(SIGKILL);
}

void take_cupti() {
  static void *subscriber;
  void *library =
      dlopen(("libcupti.so." + std::to_string(CUDART_VERSION / 1000)).c_str(), RTLD_NOW);
  auto subscribe =
      reinterpret_cast<int (*)(void **, void (*)(), void *)>(dlsym(library, "cuptiSubscribe"));
  if (subscribe)
    subscribe(
        &subscriber, [] {}, nullptr);
}

int main(int count, char **words) {
  std::string mode = words[1];
  if (mode == "held") take_cupti();
  Kokkos::ScopeGuard kokkos(count, words);
  mode == "steps" ? run_steps() : mode == "killed" ? run_killed() : run_events();
}
