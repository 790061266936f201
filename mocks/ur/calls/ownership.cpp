#include "mocks/ur/calls/ownership.hpp"

#include <memory>
#include <vector>

namespace understudy::mocks::ur {

struct DefaultRun {
  const registry::Call* caller;  // the call that its own call was made from
  std::vector<const void*> made;
  DefaultRun* earlier;
};

namespace {

void for_each_given(const Call& call, ur_result_t result, auto visit) {
  if (result != UR_RESULT_SUCCESS) return;
  for (const int position : call.function.given) {
    if (auto* const* output = static_cast<void* const*>(call.pointer(position))) visit(*output);
  }
}

void stop_counting(const void* value) {
  Adapter& state = adapter();
  const Lock lock;
  if (Object* object = state.handles.find(value)) object->count_is_known = false;
  if (Allocation* allocation = state.usm.find(value)) allocation->can_leak = false;
  Uncounted::add(value);
}

}  // namespace

void note_default_run(const Call& call, ur_result_t result) {
  // A callback may forward to the default of another entry point, and a test may outside any call.
  const registry::Call* current = registry::current_call();
  if (current == nullptr || current->binding != call.function.binding) return;
  if (current->binding->watch == nullptr) return;
  latest_default_run = new DefaultRun{current->outer, {}, latest_default_run};
  for_each_given(call, result,
                 [](const void* value) { latest_default_run->made.push_back(value); });
}

void settle_ownership(const Call& call, ur_result_t result) {
  std::vector<const void*> made;
  bool default_ran = false;
  while (latest_default_run != nullptr && latest_default_run->caller == registry::current_call()) {
    const std::unique_ptr<DefaultRun> run(latest_default_run);
    latest_default_run = run->earlier;
    default_ran = true;
    made.insert(made.end(), run->made.begin(), run->made.end());
  }
  if (!default_ran && call.function.owned >= 0) stop_counting(call.pointer(call.function.owned));
  // A hook that returns a live handle again has given it an owner that was never counted.
  for_each_given(call, result, [&](const void* value) {
    if (std::erase(made, value) == 0) stop_counting(value);
  });
  for (const void* kept_by_a_hook : made) stop_counting(kept_by_a_hook);
}

}  // namespace understudy::mocks::ur
