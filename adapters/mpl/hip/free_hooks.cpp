#include "adapters/mpl/hip/free_hooks.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "adapters/mpl/hip/calls.hpp"

namespace understudy::adapters::mpl {
namespace {

using HookList = std::vector<void (*)(void*)>;

/// A list is replaced and never changed, so hooks run with no lock held and may free in turn.
struct Hooks {
  std::mutex mutex;
  std::shared_ptr<const HookList> list;
};

/// Never destroyed, because programs free from their exit handlers.
Hooks& hooks() {
  static auto& the_hooks = *new Hooks;
  return the_hooks;
}

std::shared_ptr<const HookList> registered_hooks() {
  const std::scoped_lock lock(hooks().mutex);
  return hooks().list;
}

hipError_t runtime_free(void* pointer) {
  static const auto function = [] {
    void* next = dlsym(RTLD_NEXT, "hipFree");
    // The runtime is not after this library in a program that links it first.
    if (!next) next = dlsym(RTLD_DEFAULT, "hipFree");
    return reinterpret_cast<hipError_t (*)(void*)>(next);
  }();
  return function(pointer);
}

hipError_t run_hooks_and_free(void* pointer) {
  if (const auto list = registered_hooks(); list && pointer) {
    for (const auto hook : *list) hook(pointer);
  }
  return runtime_free(pointer);
}

}  // namespace

void remove_free_hooks() {
  const std::scoped_lock lock(hooks().mutex);
  hooks().list.reset();
}

bool free_with_hooks(void* pointer) { return run_hooks_and_free(pointer) == hipSuccess; }

void free_without_hooks(void* pointer) { std::ignore = runtime_free(pointer); }

extern "C" int MPL_gpu_free_hook_register(void (*free_hook)(void*)) {
  return entry_point([&] {
    require(free_hook);
    const std::scoped_lock lock(hooks().mutex);
    HookList list = hooks().list ? *hooks().list : HookList{};
    if (std::ranges::find(list, free_hook) == list.end()) list.push_back(free_hook);
    hooks().list = std::make_shared<const HookList>(std::move(list));
  });
}

/// Takes the place of the runtime's function in the program that links this library.
extern "C" hipError_t hipFree(void* pointer) { return run_hooks_and_free(pointer); }

}  // namespace understudy::adapters::mpl
