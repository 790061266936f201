#include "harness/runtime/registry/dispatch.hpp"

#include <cxxabi.h>

#include <exception>

#include "harness/runtime/registry/shortcut.hpp"

namespace understudy::registry {

/// How far a call has come through its hooks. At each kind it meets, in order, those that were
/// there when it reached that kind. Of those that are set later, it meets only the successors of
/// hooks that it has missed.
struct Step {
  std::uint64_t began;    // the entry point's clock when the call began
  std::uint64_t reached;  // and when it reached this kind
  std::uint64_t passed;   // the order up to which it has met those that were there
  const Step* earlier = nullptr;
  std::uint64_t order = 0;    // of the hook that this step came to, if any
  std::uint64_t lineage = 0;  // unless the hook had gone by then
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Call* innermost_call = nullptr;

namespace {

using detail::HookKind;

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
  HookScope(Call& call, HookSlot& slot, const Step& step)
      : call_(call), hook_{&slot, &step, call.running_hook} {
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
constexpr bool precedes(HookKind kind, std::uint64_t a, std::uint64_t b) {
  return kind == HookKind::after ? a < b : a > b;
}

[[gnu::always_inline]] inline Candidate first_hook(EntryPoint& entry, HookKind kind, auto is_due) {
  Candidate best;
  for (HookSlot* slot = entry.slots(kind); slot != nullptr; slot = slot->next) {
    const std::uint64_t order = slot->order;
    if (order != 0 && is_due(*slot, order) &&
        (best.slot == nullptr || precedes(kind, order, best.order))) {
      best = {slot, order};
    }
  }
  return best;
}

[[gnu::always_inline]] inline Candidate hook_in_turn(EntryPoint& entry, HookKind kind,
                                                     const Step& last) {
  return first_hook(entry, kind, [&](const HookSlot& /*slot*/, std::uint64_t order) {
    return precedes(kind, last.passed, order) && order <= last.reached;
  });
}

// One that was set after `since`, in the place of one that the call has not met.
Candidate successor(EntryPoint& entry, HookKind kind, const Step& last, std::uint64_t since) {
  return first_hook(entry, kind, [&](const HookSlot& slot, std::uint64_t order) {
    const std::uint64_t lineage = slot.lineage;
    for (const Step* step = &last; step != nullptr; step = step->earlier) {
      if (step->order == order || step->lineage == lineage) return false;
    }
    return order > since && lineage <= since;
  });
}

[[gnu::cold, gnu::noinline]] Candidate hook_among_changes(EntryPoint& entry, HookKind kind,
                                                          const Step& last) {
  for (;;) {
    const std::uint64_t now = entry.clock;
    Candidate hook;
    // A replacement's successor may be a before hook, and it is not too late for one.
    if (kind == HookKind::replace) hook = successor(entry, HookKind::before, last, last.began);
    if (kind == HookKind::after) hook = hook_in_turn(entry, kind, last);
    if (hook.slot == nullptr) hook = successor(entry, kind, last, last.reached);
    if (hook.slot == nullptr) hook = hook_in_turn(entry, kind, last);
    if (entry.clock == now) return hook;
  }
}

[[gnu::always_inline]] inline Candidate hook_following(EntryPoint& entry, HookKind kind,
                                                       const Step& last) {
  const Candidate hook = hook_in_turn(entry, kind, last);
  return entry.clock == last.began ? hook : hook_among_changes(entry, kind, last);
}

[[gnu::always_inline]] inline Step step_to(Candidate hook, HookKind kind, const Step& last) {
  const bool is_in_turn = hook.slot->kind == kind && hook.order <= last.reached;
  return {last.began, last.reached, is_in_turn ? hook.order : last.passed, &last, hook.order};
}

// False where the hook has gone, or does not apply to this call.
[[gnu::always_inline]] inline bool run_hook(Call& call, HookSlot& slot, Step& step,
                                            Status& status) {
  // A hook that calls its own entry point gets what lies under it, not itself without end.
  if (call.outer != nullptr) [[unlikely]] {
    if (find_running(call.outer, slot) != nullptr) return false;
  }

  const HookScope scope(call, slot, step);
  if (slot.order != step.order) return false;
  step.lineage = slot.lineage;
  if (slot.is_conditional) [[unlikely]] {
    if (!applies(slot, call)) return false;
  }
  status = run_body(slot, {call.arguments, status, &call});
  return true;
}

template <HookKind kind>
Status meet(Candidate hook, Call& call, EntryPoint& entry, const Step& last, Status status);

// Runs the remaining hooks of this kind. Before hooks lead on to replacements, and those to the
// default. It recurses, so that a call remembers its steps without allocating.
template <HookKind kind>
[[gnu::always_inline]] inline Status go_on(Call& call, EntryPoint& entry, const Step& last,
                                           Status status = 0) {
  const Candidate hook = hook_following(entry, kind, last);
  if (hook.slot != nullptr) return meet<kind>(hook, call, entry, last, status);
  if constexpr (kind == HookKind::before) {
    return go_on<HookKind::replace>(call, entry, {last.began, entry.clock, UINT64_MAX, &last});
  }
  if (kind == HookKind::after) return status;
  return call.seam->default_behaviour(*call.binding, call.arguments);
}

template <HookKind kind>
Status meet(Candidate hook, Call& call, EntryPoint& entry, const Step& last, Status status) {
  Step step = step_to(hook, kind, last);
  if (run_hook(call, *hook.slot, step, status) && kind != HookKind::after &&
      (hook.slot->kind == HookKind::replace || status != 0)) {
    return status;
  }
  return go_on<kind>(call, entry, step, status);
}

[[gnu::noinline]] Status run_hooked(Call& call, EntryPoint& entry) {
  const std::uint64_t began = entry.clock;
  const Status status = go_on<HookKind::before>(call, entry, {began, began, UINT64_MAX});
  return go_on<HookKind::after>(call, entry, {began, entry.clock, 0}, status);
}

[[gnu::always_inline]] inline Status run(Call& call, EntryPoint& entry) {
  if (entry.hook_count != 0) return run_hooked(call, entry);
  return call.seam->default_behaviour(*call.binding, call.arguments);
}

[[gnu::noinline]] Status run_observed(Call& call, EntryPoint& entry) {
  if (Unobserved::is_on()) return run(call, entry);
  LoggedCall logged = observe_start(call);
  const Status status = run(call, entry);
  observe_end(call, logged, status);
  return status;
}

}  // namespace

Status report_exception(const Call& call) {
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

Status dispatch(const Seam& seam, Binding& binding, void** arguments) {
  return dispatch_inline(seam, binding, arguments);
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
  if (const registry::RunningHook& hook = *call->running_hook; hook.step != nullptr) {
    return registry::go_on<HookKind::replace>(*call, *hook.slot->owner, *hook.step);
  }
  return call->seam->default_behaviour(*call->binding, next_arguments);
}
