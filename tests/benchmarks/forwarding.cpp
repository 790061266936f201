// What the forwarder adds. Under `understudy run --tier device`, one process makes the same calls
// through it and straight to the runtime beneath it.

#include <benchmark/benchmark.h>
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>

#include <string>
#include <tuple>

#include "harness/cli/loader/variables.h"
#include "harness/support/text.hpp"

namespace {

constexpr std::size_t copy_bytes = 64;

template <class Function>
Function* bare_form(Function* /*forwarded*/, const char* name) {
  const std::string files = understudy::text::variable(UNDERSTUDY_REAL_RUNTIMES_VARIABLE);
  for (const std::string_view file : understudy::text::split(files, ':')) {
    if (void* library = dlopen(std::string(file).c_str(), RTLD_NOW | RTLD_NOLOAD)) {
      return reinterpret_cast<Function*>(dlsym(library, name));
    }
  }
  return nullptr;
}

/// All rows share one, since streams and addresses differ in speed by more than the forwarder adds.
struct Route {
  Route() {
    works = hipStreamCreate(&stream) == hipSuccess && hipMalloc(&to, copy_bytes) == hipSuccess &&
            hipHostMalloc(&from, copy_bytes, 0) == hipSuccess;
  }
  ~Route() {
    std::ignore = hipStreamDestroy(stream);
    std::ignore = hipFree(to);
    std::ignore = hipHostFree(from);
  }
  Route(const Route&) = delete;
  Route& operator=(const Route&) = delete;

  hipStream_t stream = nullptr;
  void* to = nullptr;
  void* from = nullptr;
  bool works;
};

void copy_and_synchronize(benchmark::State& state, bool is_bare, int copies) {
  static const Route route;
  auto* copy = is_bare ? bare_form(hipMemcpyAsync, "hipMemcpyAsync") : hipMemcpyAsync;
  auto* wait =
      is_bare ? bare_form(hipStreamSynchronize, "hipStreamSynchronize") : hipStreamSynchronize;
  bool has_failed = copy == nullptr || !route.works;
  while (!has_failed && state.KeepRunning()) {
    for (int count = 0; count < copies; ++count) {
      has_failed |=
          copy(route.to, route.from, copy_bytes, hipMemcpyHostToDevice, route.stream) != hipSuccess;
    }
    has_failed |= wait(route.stream) != hipSuccess;
  }
  if (has_failed) state.SkipWithError("a HIP call failed, or there is no forwarder");
}
BENCHMARK_CAPTURE(copy_and_synchronize, bare, true, 1);
BENCHMARK_CAPTURE(copy_and_synchronize, forwarded, false, 1);
BENCHMARK_CAPTURE(copy_and_synchronize, ten_bare, true, 10);
BENCHMARK_CAPTURE(copy_and_synchronize, ten_forwarded, false, 10);

}  // namespace

BENCHMARK_MAIN();
