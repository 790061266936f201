#pragma once

// Where every entry point of the library comes in.

#include <atomic>
#include <understudy/detail/adapter_library.hpp>

#include "harness/runtime/registry/shortcut.hpp"
#include "mocks/ur/calls/ownership.hpp"

namespace understudy::mocks::ur {

/// This adapter takes the place of the mock under the hooks. Null brings the mock back.
void stand_in_front_of(const detail::AdapterLibrary* library);
/// How many references to that adapter the program has taken and not released.
int subject_references();

/// Runs what lies under the hooks: the mock's default, or that adapter.
ur_result_t call_adapter(const FunctionInfo& function, void** arguments);

/// That of the mock, or of that adapter.
[[gnu::visibility("hidden")]] extern std::atomic<const registry::Seam*> current_seam;

/// Inlined into each entry point, since one more call would add a fifth to a hooked one's cost.
[[gnu::always_inline]] inline registry::Status enter(registry::Binding& binding, void** arguments) {
  const auto result =
      static_cast<ur_result_t>(registry::dispatch_inline(*current_seam, binding, arguments));
  if (const auto* function = static_cast<const FunctionInfo*>(binding.watch)) {
    if (!is_settled({*function, arguments}, result)) [[unlikely]] {
      settle_ownership({*function, arguments}, result);
    }
  }
  return result;
}

}  // namespace understudy::mocks::ur
