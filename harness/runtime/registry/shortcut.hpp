#pragma once

// The start of dispatch(), for a library that inlines it: a jump into another library is a large
// part of what the usual hooked call costs.

#include "harness/runtime/registry/entry_point.hpp"
#include "harness/runtime/registry/observer.hpp"

namespace understudy::registry {

// Initial-exec saves a function call on every access, and one word fits the loader's reserve for
// libraries that are opened late.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Call* innermost_call;

/// For a call that cannot take the shortcut.
Status dispatch_in_full(const Seam& seam, Binding& binding, void** arguments);

/// Fails the test for the exception that is being handled, which a hook threw.
[[gnu::cold]] Status report_exception(const Call& call);

[[gnu::always_inline]] inline bool is_observed() {
  return observer_count.load(std::memory_order_relaxed) != 0;
}

[[gnu::always_inline]] inline Status run_body(const HookSlot& slot,
                                              const detail::Invocation& invocation) {
  try {
    return slot.body->run(invocation);
  } catch (...) {
    return report_exception(*invocation.call);
  }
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
      : slot_(slot) {
    slot.sole_call.seam = &seam;
    slot.sole_call.binding = &binding;
    slot.sole_invocation.arguments = slot.sole_call.arguments = arguments;
    innermost_call = &slot.sole_call;
    slot.running_at_home.store(1, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  OutermostScope(const OutermostScope&) = delete;
  OutermostScope& operator=(const OutermostScope&) = delete;
  [[gnu::always_inline]] ~OutermostScope() {
    innermost_call = nullptr;
    slot_.running_at_home.store(0, std::memory_order_release);
    if (slot_.sole_hook.removed) [[unlikely]] {
      slot_.sole_hook.removed = false;
      slot_.vacate();
    }
  }

 private:
  HookSlot& slot_;
};

[[gnu::always_inline]] inline Status dispatch_inline(const Seam& seam, Binding& binding,
                                                     void** arguments) {
  if (HookSlot* sole = hook_for_shortcut(binding)) [[likely]] {
    // Only this thread can put another hook in the slot, so one that is there is still the same.
    const OutermostScope scope(seam, binding, arguments, *sole);
    if (sole->order != 0) [[likely]] {
      return run_body(*sole, sole->sole_invocation);
    }
  }
  return dispatch_in_full(seam, binding, arguments);
}

}  // namespace understudy::registry
