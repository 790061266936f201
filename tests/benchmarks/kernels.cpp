// Three kernels on the simulator, with its checks on, each beside the same algorithm as scalar C++.

#include <benchmark/benchmark.h>
#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "tests/benchmarks/algorithms.hpp"

namespace {

using Floats = std::vector<float>;

struct Algorithm {
  const char* name;
  unsigned threads;
  void (*on_cpu)(Floats& to, const Floats& from);
};

void arithmetic(Floats& to, const Floats& /*from*/) {
  for (unsigned thread = 0; thread < to.size(); ++thread) to[thread] = hits_of(thread);
}

void memory(Floats& to, const Floats& from) {
  std::ranges::transform(from, to.begin(), [](float value) { return value * 2 + 1; });
}

void barriers(Floats& to, const Floats& from) {
  to = from;
  for (std::size_t first = 0; first < to.size(); first += block_threads) {
    for (unsigned step = 0; step < diffusion_steps; ++step) {
      std::array<float, block_threads> ring{};
      std::copy_n(&to[first], block_threads, ring.begin());
      for (unsigned place = 0; place < block_threads; ++place)
        to[first + place] = diffused(ring.data(), place);
    }
  }
}

Floats input_of(const Algorithm& algorithm) {
  Floats values(algorithm.threads);
  std::iota(values.begin(), values.end(), 0.0F);
  return values;
}

void time_on_cpu(benchmark::State& state, const Algorithm& algorithm) {
  const Floats from = input_of(algorithm);
  Floats to(from.size());
  for ([[maybe_unused]] auto each : state) {
    algorithm.on_cpu(to, from);
    benchmark::DoNotOptimize(to.data());
  }
}

void time_on_simulator(benchmark::State& state, const Algorithm& algorithm) {
  const auto check = [&](hipError_t result) {
    if (result != hipSuccess) state.SkipWithError(hipGetErrorName(result));
  };
  const Floats input = input_of(algorithm);
  const std::size_t size_bytes = std::span(input).size_bytes();
  void* to = nullptr;
  void* from = nullptr;
  void* arguments[] = {&to, &from};
  hipModule_t module = nullptr;
  hipFunction_t kernel = nullptr;
  check(hipModuleLoad(&module, KERNELS));
  check(hipModuleGetFunction(&kernel, module, algorithm.name));
  check(hipMalloc(&to, size_bytes));
  check(hipMalloc(&from, size_bytes));
  check(hipMemcpy(from, input.data(), size_bytes, hipMemcpyDefault));
  for ([[maybe_unused]] auto each : state) {
    check(hipModuleLaunchKernel(kernel, algorithm.threads / block_threads, 1, 1, block_threads, 1,
                                1, 0, nullptr, arguments, nullptr));
    check(hipDeviceSynchronize());
  }
  Floats observed(input.size());
  Floats expected(input.size());
  check(hipMemcpy(observed.data(), to, size_bytes, hipMemcpyDefault));
  algorithm.on_cpu(expected, input);
  if (observed != expected) state.SkipWithError("the kernel's result is not the CPU's");
  check(hipFree(to));
  check(hipFree(from));
  check(hipModuleUnload(module));
}

}  // namespace

int main(int count, char** arguments) {
  for (const Algorithm& each :
       {Algorithm{"arithmetic", 1 << 16, arithmetic}, Algorithm{"memory", 1 << 22, memory},
        Algorithm{"barriers", 1 << 16, barriers}}) {
    for (const auto& [where, time] :
         {std::pair("/scalar", &time_on_cpu), std::pair("/simulator", &time_on_simulator)}) {
      benchmark::RegisterBenchmark((each.name + std::string(where)).c_str(), time, each)
          ->MeasureProcessCPUTime()
          ->UseRealTime()
          ->Unit(benchmark::kMillisecond);
    }
  }
  benchmark::Initialize(&count, arguments);
  benchmark::RunSpecifiedBenchmarks();
}
