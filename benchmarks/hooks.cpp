// One replaced UR call, beside what people use today. UPSTREAM_UR_MOCK may name upstream's
// libur_adapter_mock.so, built from the same release of UR.

#include <benchmark/benchmark.h>
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <new>
#include <understudy/ur.hpp>
#include <unordered_map>
#include <ur_mock_helpers.hpp>

namespace {

using Flush = ur_result_t (*)(ur_queue_handle_t);

std::size_t allocations = 0;

/// The hook returns an error that no default gives, which shows that it ran.
constexpr ur_result_t answer = UR_RESULT_ERROR_DEVICE_LOST;

template <class Callable>
void measure(benchmark::State& state, Callable flush) {
  auto* const queue = reinterpret_cast<ur_queue_handle_t>(1);
  if (flush(queue) != answer) return state.SkipWithError("the replacement did not run");
  const std::size_t before = allocations;
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(flush(queue));
  state.counters["allocations"] = {static_cast<double>(allocations - before),
                                   benchmark::Counter::kAvgIterations};
}

void replace_hook(benchmark::State& state) {
  const auto hook = understudy::replace<"urQueueFlush">([](ur_queue_handle_t) { return answer; });
  measure(state, Flush{urQueueFlush});
}
BENCHMARK(replace_hook);

void replace_callback(benchmark::State& state) {
  mock::getCallbacks().set_replace_callback("urQueueFlush", [](void*) { return answer; });
  measure(state, Flush{urQueueFlush});
  mock::getCallbacks().resetCallbacks();
}
BENCHMARK(replace_callback);

struct PlainMock {
  MOCK_METHOD(ur_result_t, urQueueFlush, (ur_queue_handle_t));
};

void googlemock_class(benchmark::State& state) {
  PlainMock plain;
  EXPECT_CALL(plain, urQueueFlush).WillRepeatedly(testing::Return(answer));
  measure(state, [&](ur_queue_handle_t queue) { return plain.urQueueFlush(queue); });
}
BENCHMARK(googlemock_class);

/// The layout of upstream's callbacks_t, whose methods are inline and so not in its library.
struct UpstreamCallbacks {
  std::unordered_map<std::string, ur_mock_callback_t> before, replace, after;
};

void upstream_mock(benchmark::State& state) {
  // Its own symbols must come before ours of the same names.
  void* library = dlopen(std::getenv("UPSTREAM_UR_MOCK"), RTLD_NOW | RTLD_DEEPBIND | RTLD_NODELETE);
  if (library == nullptr) return state.SkipWithError(dlerror());
  const auto callbacks =
      reinterpret_cast<UpstreamCallbacks& (*)()>(dlsym(library, "_ZN4mock12getCallbacksEv"));
  const auto get_table = reinterpret_cast<ur_result_t (*)(ur_api_version_t, Flush*)>(
      dlsym(library, "urGetQueueProcAddrTable"));
  Flush table[32]{};
  if (!callbacks || !get_table || get_table(UR_API_VERSION_CURRENT, table) != UR_RESULT_SUCCESS) {
    return state.SkipWithError("UPSTREAM_UR_MOCK is not the mock of this release of UR");
  }
  callbacks().replace["urQueueFlush"] = [](void*) { return answer; };
  constexpr int flush_position = 7;
  measure(state, table[flush_position]);
}

}  // namespace

// Out of line, or the compiler takes the pair for a mismatch of new and free.
[[gnu::noinline]] void* operator new(std::size_t size_bytes) {
  ++allocations;
  if (void* memory = std::malloc(size_bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

int main(int argc, char** argv) {
  if (std::getenv("UPSTREAM_UR_MOCK") != nullptr)
    benchmark::RegisterBenchmark("upstream_mock", upstream_mock);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
