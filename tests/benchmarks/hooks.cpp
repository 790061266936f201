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

std::size_t allocations = 0;
benchmark::IterationCount replaced_calls = 0;

ur_result_t count_call() {
  ++replaced_calls;
  return UR_RESULT_SUCCESS;
}

// Upstream makes a std::string of the name for each lookup. Up to 15 letters that needs no
// allocation, which is its best case; most of UR's names are longer.
struct ShortName {
  static constexpr char name[] = "urQueueFlush";
  static constexpr auto ours = urQueueFlush;
  static constexpr const char* table_getter = "urGetQueueProcAddrTable";
  static constexpr int table_position = 7;

  static ur_result_t call(auto&& function) {
    return function(reinterpret_cast<ur_queue_handle_t>(1));
  }
};

// Where a hook can change who owns something, our mock also keeps its leak check from a false
// alarm. These two have short names too.
struct Retain : ShortName {
  static constexpr char name[] = "urQueueRetain";
  static constexpr auto ours = urQueueRetain;
  static constexpr int table_position = 2;
};

struct Create : ShortName {
  static constexpr char name[] = "urQueueCreate";
  static constexpr auto ours = urQueueCreate;
  static constexpr int table_position = 1;
  static ur_result_t call(auto&& function) {
    static auto* queue = reinterpret_cast<ur_queue_handle_t>(1);
    return function(nullptr, nullptr, nullptr, &queue);
  }
};

// That takes its lock for each object that no hook has had before.
struct ReleaseOfNewHandles : ShortName {
  static constexpr char name[] = "urQueueRelease";
  static constexpr auto ours = urQueueRelease;
  static constexpr int table_position = 3;
  static ur_result_t call(auto&& function) {
    static std::uintptr_t handle = 0;
    return function(reinterpret_cast<ur_queue_handle_t>(++handle));
  }
};

struct LongName {
  static constexpr char name[] = "urUsmP2PEnablePeerAccessExp";
  static constexpr auto ours = urUsmP2PEnablePeerAccessExp;
  static constexpr const char* table_getter = "urGetUsmP2PExpProcAddrTable";
  static constexpr int table_position = 0;

  static ur_result_t call(auto&& function) {
    return function(reinterpret_cast<ur_device_handle_t>(1),
                    reinterpret_cast<ur_device_handle_t>(2));
  }
};

template <class Api>
void measure(benchmark::State& state, auto function) {
  benchmark::DoNotOptimize(function);  // each is called through a pointer, as the loader does
  Api::call(function);
  replaced_calls = 0;
  const std::size_t before = allocations;
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(Api::call(function));
  const auto made = static_cast<double>(allocations - before);
  state.counters["allocations"] = {made, benchmark::Counter::kAvgIterations};
  if (replaced_calls != state.iterations()) state.SkipWithError("the replacement did not run");
}

template <class Api>
void replace_hook(benchmark::State& state) {
  const auto hook = understudy::replace<Api::name>([] { return count_call(); });
  measure<Api>(state, Api::ours);
  if (state.counters["allocations"] != 0) state.SkipWithError("a hooked call allocated");
}

template <class Api>
void replace_callback(benchmark::State& state) {
  mock::getCallbacks().set_replace_callback(Api::name, [](void*) { return count_call(); });
  measure<Api>(state, Api::ours);
  mock::getCallbacks().resetCallbacks();
}

template <class Api>
void googlemock_class(benchmark::State& state) {
  testing::MockFunction<std::remove_pointer_t<decltype(Api::ours)>> plain;
  EXPECT_CALL(plain, Call).WillRepeatedly(count_call);
  measure<Api>(state, [&](auto... arguments) { return plain.Call(arguments...); });
}

/// The layout of upstream's callbacks_t, whose methods are inline and so not in its library.
struct UpstreamCallbacks {
  std::unordered_map<std::string, ur_mock_callback_t> before, replace, after;
};

template <class Api>
void upstream_mock(benchmark::State& state) {
  // Its own symbols must come before ours of the same names.
  void* library = dlopen(std::getenv("UPSTREAM_UR_MOCK"), RTLD_NOW | RTLD_DEEPBIND | RTLD_NODELETE);
  if (library == nullptr) return state.SkipWithError(dlerror());
  const auto callbacks =
      reinterpret_cast<UpstreamCallbacks& (*)()>(dlsym(library, "_ZN4mock12getCallbacksEv"));
  const auto get_table =
      reinterpret_cast<ur_result_t (*)(ur_api_version_t, void*)>(dlsym(library, Api::table_getter));
  std::remove_const_t<decltype(Api::ours)> table[32]{};
  if (!callbacks || !get_table ||
      get_table(UR_API_VERSION_CURRENT, static_cast<void*>(table)) != UR_RESULT_SUCCESS) {
    return state.SkipWithError("UPSTREAM_UR_MOCK is not the mock of this release of UR");
  }
  callbacks().replace[Api::name] = [](void*) { return count_call(); };
  measure<Api>(state, table[Api::table_position]);
  state.counters.clear();  // it does not bind to the operator new below
}

template <class Api>
void add_benchmarks() {
  const auto add = [](const std::string& kind, void (*body)(benchmark::State&)) {
    benchmark::RegisterBenchmark((Api::name + ("/" + kind)).c_str(), body);
  };
  add("replace_hook", replace_hook<Api>);
  add("replace_callback", replace_callback<Api>);
  add("googlemock_class", googlemock_class<Api>);
  if (std::getenv("UPSTREAM_UR_MOCK") != nullptr) add("upstream_mock", upstream_mock<Api>);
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
  add_benchmarks<ShortName>();
  add_benchmarks<Retain>();
  add_benchmarks<Create>();
  add_benchmarks<ReleaseOfNewHandles>();
  add_benchmarks<LongName>();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
