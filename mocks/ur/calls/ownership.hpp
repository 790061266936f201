#pragma once

// A hook may answer a retain or a release in the default's stead, or keep a new handle from its
// caller. The count is then not the client's doing, so nothing is ever reported about it.

#include "mocks/ur/calls/call.hpp"
#include "mocks/ur/state/uncounted.hpp"

namespace understudy::mocks::ur {

struct DefaultRun;
/// The newest of the defaults that have run in this thread's calls in progress.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local DefaultRun* latest_default_run =
    nullptr;

void note_default_run(const Call& call, ur_result_t result);

/// When a call that has something `owned` or `given` has ended, and its hooks too.
void settle_ownership(const Call& call, ur_result_t result);

/// A quick way to know that there is nothing to settle.
[[gnu::always_inline]] inline bool is_settled(const Call& call, ur_result_t result) {
  const FunctionInfo& function = call.function;
  if (latest_default_run != nullptr) return false;
  if (function.owned >= 0 && !Uncounted::contains(call.pointer(function.owned))) return false;
  if (result != UR_RESULT_SUCCESS) return true;
  for (const int position : function.given) {
    const auto* output = static_cast<void* const*>(call.pointer(position));
    if (output != nullptr && !Uncounted::contains(*output)) return false;
  }
  return true;
}

}  // namespace understudy::mocks::ur
