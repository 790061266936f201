#pragma once

// The hooks of one entry point. Calls read them without a lock and without allocating.

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>
#include <understudy/detail/hook_core.hpp>

#include "harness/runtime/registry/dispatch.hpp"
#include "harness/runtime/registry/hook_check.hpp"

namespace understudy::registry {

struct Step;

/// A hook that this thread is inside.
struct RunningHook {
  HookSlot* slot;
  const Step* step = nullptr;    // null where it was the only hook
  RunningHook* outer = nullptr;  // the replacement that called this one
  bool removed = false;          // by this thread, which must vacate the slot on the way out
};

/// Room for one hook. Slots are reused but never freed or unlinked, so a call may look at one at
/// any time. It may touch the rest only after raising a count and seeing `order` unchanged.
///
/// Most calls come from the thread that set the hook, and two locked instructions would double
/// their cost. So that thread has a count which only it writes, and any other thread that removes
/// the hook first makes the kernel order its memory accesses.
struct HookSlot {
  std::atomic<std::uint64_t> order = 0;  // newer hooks have higher ones; 0 is no hook
  const void* home = nullptr;            // that thread, for all of the slot's life; null for none
  std::atomic<std::uint32_t> running_at_home = 0;
  std::atomic<std::uint32_t> running_elsewhere = 0;
  std::atomic<bool> taken = false;
  HookSlot* next = nullptr;
  EntryPoint* owner = nullptr;
  detail::HookKind kind{};
  /// The order of the first in a line of hooks that took each other's place, as by assignment.
  std::atomic<std::uint64_t> lineage = 0;

  std::unique_ptr<detail::HookBody> body;
  bool is_conditional = false;
  When when;
  std::atomic<std::uint64_t> calls_seen = 0;
  std::unique_ptr<HookCheck> check;  // null for a hook of our own

  /// For a call of the home thread that meets only this hook, and is inside no other call. Most of
  /// their fields never change, and writing them would be much of that call's cost.
  RunningHook sole_hook{this};
  Call sole_call{.running_hook = &sole_hook};
  detail::Invocation sole_invocation{.call = &sole_call};

  [[nodiscard]] bool is_at_home() const { return home == __builtin_thread_pointer(); }

  [[gnu::always_inline]] void count_running(int change) {
    if (is_at_home()) [[likely]] {
      running_at_home.store(running_at_home.load(std::memory_order_relaxed) + change,
                            std::memory_order_release);
      std::atomic_signal_fence(std::memory_order_seq_cst);
    } else {
      running_elsewhere += change;
    }
  }

  /// Destroys the hook, which nobody is running, and frees the slot.
  void vacate();
};

struct EntryPoint {
  std::atomic<std::uint32_t> hook_count = 0;
  /// Set while the only hook is a replacement without conditions, which needs no search.
  std::atomic<HookSlot*> sole_replacement = nullptr;
  std::array<std::atomic<HookSlot*>, 3> slots_by_kind{};
  /// Advances when a hook is set, which gives it its order, and when one takes another's place.
  std::atomic<std::uint64_t> clock = 0;

  std::atomic<HookSlot*>& slots(detail::HookKind kind) {
    return slots_by_kind[static_cast<std::size_t>(kind)];
  }
};

/// Made on first use, so a hook can be set before its library is loaded.
EntryPoint& entry_point(std::string_view name);

/// Null unless this hook is running in `call` or a call that it was made from.
RunningHook* find_running(const Call* call, const HookSlot& slot);

/// Whether the call meets the hook's conditions. It counts the call, so ask once.
bool applies(HookSlot& slot, const Call& call);

}  // namespace understudy::registry
