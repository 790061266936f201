#include "harness/runtime/registry/entry_point.hpp"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "harness/runtime/cannot_run.hpp"
#include "harness/support/fork_safety.hpp"
#include "harness/support/immortal.hpp"
#include "harness/support/text.hpp"

namespace understudy {
namespace registry {
namespace {

constinit ForkSafeMutex hooks_mutex;

using EntryPoints = std::map<std::string, EntryPoint>;

// The other threads do not exist in the child, so the end of a hook must not wait for them.
void forget_other_threads() {
  for (auto& [name, entry] : immortal<EntryPoints>()) {
    for (HookSlot* slot : entry.slots_by_kind) {
      for (; slot != nullptr; slot = slot->next) {
        slot->running_at_home = slot->running_elsewhere = 0;
        if (find_running(current_call(), *slot) != nullptr) slot->count_running(1);
      }
    }
  }
}

[[gnu::constructor(101)]] void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, forget_other_threads);
}

long membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0); }

/// Null where an old kernel or a sandbox has no barrier, so that every thread takes the slow way.
const void* home_for_this_thread() {
  static const long commands = membarrier(MEMBARRIER_CMD_QUERY);
  const bool has_barrier = commands > 0 && (commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0;
  return has_barrier ? __builtin_thread_pointer() : nullptr;
}

void order_every_threads_accesses() {
  if (membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) != 0 ||
      membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0) {
    cannot_run("the kernel offers membarrier, but refused it");
  }
}

HookSlot& take_slot(EntryPoint& entry, detail::HookKind kind) {
  const void* home = home_for_this_thread();
  std::atomic<HookSlot*>& head = entry.slots(kind);
  for (HookSlot* slot = head; slot != nullptr; slot = slot->next) {
    if (slot->home == home && !slot->taken.exchange(true)) return *slot;
  }
  head = new HookSlot{.home = home, .taken = true, .next = head, .owner = &entry, .kind = kind};
  return *head;
}

/// The caller holds the mutex.
void count_hook(EntryPoint& entry, int change) {
  HookSlot* sole = nullptr;
  entry.hook_count += change;
  if (entry.hook_count == 1) {
    for (HookSlot* slot = entry.slots(detail::HookKind::replace); slot != nullptr;
         slot = slot->next) {
      if (slot->order != 0 && !slot->is_conditional) sole = slot;
    }
  }
  entry.sole_replacement = sole;
}

/// The hook that was set last, if that was after this one and it has taken no other's place.
HookSlot* likely_successor(const HookSlot& ending) {
  HookSlot* newest = nullptr;
  for (HookSlot* slot : ending.owner->slots_by_kind) {
    for (; slot != nullptr; slot = slot->next) {
      if (slot->order > (newest != nullptr ? *newest : ending).order) newest = slot;
    }
  }
  return newest != nullptr && newest->lineage == newest->order ? newest : nullptr;
}

/// Calls that are under way and have not met the hook will meet its successor.
void end_hook(HookSlot& slot, HookSlot* successor) {
  EntryPoint& entry = *slot.owner;
  {
    const std::scoped_lock lock(hooks_mutex);
    if (successor == nullptr || successor->owner != &entry) successor = likely_successor(slot);
    // In this order, a search that misses both hooks sees the clock move.
    if (successor != nullptr) {
      successor->lineage = slot.lineage.load();
      ++entry.clock;
    }
    slot.order = 0;
    count_hook(entry, -1);
  }
  if (slot.home != nullptr && !slot.is_at_home()) order_every_threads_accesses();

  RunningHook* own = find_running(current_call(), slot);
  while (slot.running_at_home + slot.running_elsewhere > (own == nullptr ? 0U : 1U)) {
    std::this_thread::yield();
  }
  if (own == nullptr) {
    slot.vacate();
  } else {
    own->removed = true;
  }
}

// HIP's headers have no type for an ordinal, and many names: "dev", "peerDeviceId", "device2".
bool names_a_device(const Parameter& parameter) {
  const std::string name = text::lower_case(parameter.name);
  return parameter.type->kind == Type::Kind::signed_integer && !name.starts_with("num") &&
         (name.find("dev") != std::string::npos || name == "ordinal");
}

bool is_on_device(const Call& call, int ordinal) {
  bool names_one = false;
  void** argument = call.arguments;
  for (const Parameter& parameter : call.binding->signature.parameters) {
    if (names_a_device(parameter)) {
      if (*static_cast<const int*>(*argument) == ordinal) return true;
      names_one = true;
    }
    ++argument;
  }
  return !names_one && call.seam->current_device != nullptr &&
         call.seam->current_device() == ordinal;
}

bool has_handle(const Call& call, const void* handle) {
  const std::span parameters = call.binding->signature.parameters;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const Parameter& parameter = parameters[index];
    const auto* value =
        reinterpret_cast<const void*>(load_word(*parameter.type, call.arguments[index]));
    if (parameter.type->kind == Type::Kind::handle && value == handle) return true;

    const Type* element = parameter.type->pointee;
    if (parameter.count_index < 0 || parameter.is_output || value == nullptr ||
        element == nullptr || element->kind != Type::Kind::handle) {
      continue;
    }
    const std::size_t count =
        load_word(*parameters[parameter.count_index].type, call.arguments[parameter.count_index]);
    for (const void* each : std::span(static_cast<const void* const*>(value), count)) {
      if (each == handle) return true;
    }
  }
  return false;
}

}  // namespace

void HookSlot::vacate() {
  if (check != nullptr) check->finish(calls_seen);
  body.reset();
  check.reset();
  taken = false;
}

EntryPoint& entry_point(std::string_view name) {
  const std::scoped_lock lock(hooks_mutex);
  return immortal<EntryPoints>()[std::string(name)];
}

RunningHook* find_running(const Call* call, const HookSlot& slot) {
  for (; call != nullptr; call = call->outer) {
    for (RunningHook* hook = call->running_hook; hook != nullptr; hook = hook->outer) {
      if (hook->slot == &slot) return hook;
    }
  }
  return nullptr;
}

bool applies(HookSlot& slot, const Call& call) {
  const When& when = slot.when;
  if (when.device_ordinal >= 0 && !is_on_device(call, when.device_ordinal)) return false;
  if (when.device_handle != nullptr && !has_handle(call, when.device_handle)) return false;
  const std::uint64_t nth = ++slot.calls_seen;
  return nth >= when.first_call && nth <= when.last_call;
}

}  // namespace registry

Hook detail::add_hook(std::string_view entry_point, HookKind kind, std::unique_ptr<HookBody> body,
                      const When& when, const HookOrigin* origin) {
  std::unique_ptr<registry::HookCheck> check;
  if (origin != nullptr) {
    check = std::make_unique<registry::HookCheck>(entry_point, when, *origin);
    body->has_run = check->has_run();
  }
  registry::EntryPoint& entry = registry::entry_point(entry_point);
  const std::scoped_lock lock(registry::hooks_mutex);
  registry::HookSlot& slot = registry::take_slot(entry, kind);
  slot.body = std::move(body);
  slot.when = when;
  slot.check = std::move(check);
  slot.is_conditional = when.first_call > 1 || when.last_call < UINT64_MAX ||
                        when.device_ordinal >= 0 || when.device_handle != nullptr;
  slot.calls_seen = 0;
  slot.order = slot.lineage = entry.clock + 1;
  ++entry.clock;
  registry::count_hook(entry, 1);
  return Hook(&slot);
}

Hook& Hook::operator=(Hook&& other) noexcept {
  registry::HookSlot* successor = std::exchange(other.slot_, nullptr);
  if (auto* ending = std::exchange(slot_, nullptr)) registry::end_hook(*ending, successor);
  slot_ = successor;
  return *this;
}

void Hook::remove() noexcept {
  if (auto* ending = std::exchange(slot_, nullptr)) registry::end_hook(*ending, nullptr);
}

}  // namespace understudy
