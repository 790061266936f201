#include "harness/registry/dispatch.hpp"

#include <cxxabi.h>

#include <exception>

#include "harness/registry/entry_point.hpp"
#include "harness/registry/observation.hpp"

namespace understudy::registry {
namespace {

using detail::HookKind;

// Initial-exec saves a function call on every access, and one word fits the loader's reserve for
// libraries that are opened late.
[[gnu::tls_model("initial-exec")]] thread_local Call* innermost_call = nullptr;

class CallScope {
 public:
  CallScope(const Seam& seam, const Binding& binding, void** arguments)
      : call{&seam, &binding, arguments, innermost_call} {
    innermost_call = &call;
  }
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  ~CallScope() { innermost_call = call.outer; }

  Call call;
};

// Keeps a hook's body alive while this thread runs it.
class HookScope {
 public:
  HookScope(Call& call, HookSlot& slot, std::uint64_t order)
      : call_(call), hook_{&slot, order, call.running_hook} {
    slot.count_running(1);
    call.running_hook = &hook_;
  }
  HookScope(const HookScope&) = delete;
  HookScope& operator=(const HookScope&) = delete;
  [[gnu::always_inline]] ~HookScope() {
    call_.running_hook = hook_.outer;
    hook_.slot->count_running(-1);
    if (hook_.removed) [[unlikely]] {
      hook_.slot->vacate();
    }
  }

 private:
  Call& call_;
  RunningHook hook_;
};

struct Candidate {
  HookSlot* slot = nullptr;
  std::uint64_t order = 0;
};

// After hooks go from the oldest to the newest, the others the other way.
template <HookKind kind>
Candidate hook_following(std::uint64_t last, const Call& call) {
  const auto precedes = [](std::uint64_t a, std::uint64_t b) {
    return kind == HookKind::after ? a < b : a > b;
  };
  Candidate best;
  EntryPoint& entry = *call.binding->entry_point.load(std::memory_order_acquire);
  for (HookSlot* slot = entry.slots(kind); slot != nullptr; slot = slot->next) {
    const std::uint64_t order = slot->order;
    if (order != 0 && precedes(last, order) &&
        (best.slot == nullptr || precedes(order, best.order))) {
      best = {slot, order};
    }
  }
  return best;
}

// Reports the exception that is being handled.
[[gnu::cold, gnu::noinline]] Status report_exception(const Call& call) {
  std::string what = "something that is no std::exception";
  try {
    throw;
  } catch (const abi::__forced_unwind&) {
    throw;  // the thread is being cancelled
  } catch (const std::exception& error) {
    what = error.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
  fail_test(std::string("a hook on ") + call.binding->signature.name + " threw: " + what);
  return call.seam->hook_threw;
}

[[gnu::always_inline]] inline Status run_body(const HookSlot& slot,
                                              const detail::Invocation& invocation) {
  try {
    return slot.body->run(invocation);
  } catch (...) {
    return report_exception(*invocation.call);
  }
}

// False where the hook has gone, or does not apply to this call.
[[gnu::always_inline]] inline bool run_hook(Call& call, Candidate hook, void** arguments,
                                            Status& status) {
  // A hook that calls its own entry point gets what lies under it, not itself without end.
  if (call.outer != nullptr) [[unlikely]] {
    if (find_running(call.outer, *hook.slot) != nullptr) return false;
  }

  const HookScope scope(call, *hook.slot, hook.order);
  if (hook.slot->order != hook.order) return false;
  if (hook.slot->is_conditional) [[unlikely]] {
    if (!applies(*hook.slot, call)) return false;
  }
  status = run_body(*hook.slot, {arguments, status, &call});
  return true;
}

[[gnu::always_inline]] inline Status behave_under(std::uint64_t order, Call& call,
                                                  void** arguments) {
  for (Candidate hook{nullptr, order};
       (hook = hook_following<HookKind::replace>(hook.order, call)).slot != nullptr;) {
    if (Status status = 0; run_hook(call, hook, arguments, status)) return status;
  }
  return call.seam->default_behaviour(*call.binding, arguments);
}

[[gnu::noinline]] Status run_hooked(Call& call) {
  Status status = 0;
  for (Candidate hook{nullptr, UINT64_MAX};
       status == 0 &&
       (hook = hook_following<HookKind::before>(hook.order, call)).slot != nullptr;) {
    run_hook(call, hook, call.arguments, status);
  }
  if (status == 0) status = behave_under(UINT64_MAX, call, call.arguments);
  for (Candidate hook;
       (hook = hook_following<HookKind::after>(hook.order, call)).slot != nullptr;) {
    run_hook(call, hook, call.arguments, status);
  }
  return status;
}

[[gnu::always_inline]] inline Status run(Call& call, EntryPoint& entry) {
  if (entry.hook_count != 0) return run_hooked(call);
  return call.seam->default_behaviour(*call.binding, call.arguments);
}

[[gnu::noinline]] Status run_observed(Call& call, EntryPoint& entry) {
  Observation observation(call);
  const Status status = run(call, entry);
  observation.finish(status);
  return status;
}

[[gnu::noinline]] Status dispatch_in_full(const Seam& seam, Binding& binding, void** arguments) {
  EntryPoint* entry = binding.entry_point.load(std::memory_order_acquire);
  if (entry == nullptr) [[unlikely]] {
    binding.entry_point = entry = &entry_point(binding.signature.name);
  }
  CallScope scope(seam, binding, arguments);
  if (is_observed()) [[unlikely]] {
    return run_observed(scope.call, *entry);
  }
  return run(scope.call, *entry);
}

// The usual hooked call: one replacement, set by this thread, with nothing around it.
[[gnu::always_inline]] inline HookSlot* hook_for_shortcut(const Binding& binding) {
  const EntryPoint* entry = binding.entry_point.load(std::memory_order_acquire);
  if (entry == nullptr) [[unlikely]] {
    return nullptr;
  }
  HookSlot* sole = entry->sole_replacement;
  // On each operand, since the attribute leaves the compiler guessing at them.
  if (__builtin_expect(sole == nullptr, 0) || __builtin_expect(!sole->is_at_home(), 0) ||
      __builtin_expect(innermost_call != nullptr, 0) || __builtin_expect(is_observed(), 0)) {
    return nullptr;
  }
  return sole;
}

// CallScope and HookScope in one, for a thread that is in no other call and at the slot's home.
class OutermostScope {
 public:
  OutermostScope(const Seam& seam, const Binding& binding, void** arguments, HookSlot& slot)
      : call{&seam, &binding, arguments, nullptr, &hook}, hook{&slot, 0, nullptr} {
    innermost_call = &call;
    slot.running_at_home.store(1, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    hook.order = slot.order;
  }
  OutermostScope(const OutermostScope&) = delete;
  OutermostScope& operator=(const OutermostScope&) = delete;
  [[gnu::always_inline]] ~OutermostScope() {
    innermost_call = nullptr;
    hook.slot->running_at_home.store(0, std::memory_order_release);
    if (hook.removed) [[unlikely]] {
      hook.slot->vacate();
    }
  }

  Call call;
  RunningHook hook;
};

}  // namespace

Status dispatch(const Seam& seam, Binding& binding, void** arguments) {
  if (HookSlot* sole = hook_for_shortcut(binding)) [[likely]] {
    // Only this thread can put another hook in the slot, so one that is there is still the same.
    OutermostScope scope(seam, binding, arguments, *sole);
    if (scope.hook.order != 0) [[likely]] {
      return run_body(*sole, {arguments, 0, &scope.call});
    }
  }
  return dispatch_in_full(seam, binding, arguments);
}

const Call* current_call() { return innermost_call; }

}  // namespace understudy::registry

int understudy::detail::Invocation::call_next(void** next_arguments) const {
  // Findings and conditions further down must see the arguments that they are given.
  struct Restore {
    registry::Call* call;
    void** arguments;
    ~Restore() { call->arguments = arguments; }
  } const restore{call, call->arguments};
  call->arguments = next_arguments;
  return registry::behave_under(call->running_hook->order, *call, next_arguments);
}
