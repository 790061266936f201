#pragma once

// The one path that every UR and HIP call takes.

#include <atomic>
#include <cstdint>
#include <string>

#include "harness/runtime/registry/signature.hpp"

namespace understudy::registry {

/// A hipError_t or ur_result_t. Both use 0 for success.
using Status = int;

/// `arguments` points to each argument in order, which is also the layout of UR's params structs.
/// A function that returns anything but a status has one more entry, which receives its result.
using Behaviour = Status (*)(void** arguments);

struct EntryPoint;
struct RunningHook;
struct Call;

/// One function of one library, as the generator emits it.
struct Binding {
  Signature signature;
  Behaviour behaviour;  // null where the library has no code for it
  std::atomic<EntryPoint*> entry_point = nullptr;
  const void* watch = nullptr;  // the library's own, for calls around which it has more to do
};

/// What a library adds to the registry's path. It must outlive every finding and log.
struct Seam {
  /// Runs when no hook replaces the call.
  Status (*default_behaviour)(const Binding& binding, void** arguments);
  /// What the caller is told when a hook throws.
  Status hook_threw;
  /// Null for an API without a current device.
  int (*current_device)() = nullptr;
  /// A stable name for a handle or an address, or "" for one that it does not know. It is called
  /// with and without the library's own locks held. Where null, the registry numbers the handles.
  std::string (*name_of)(const Type& type, std::uintptr_t value) = nullptr;
};

/// A call in progress.
struct Call {
  const Seam* seam;
  const Binding* binding;
  void** arguments;
  Call* outer;  // the call that this one was made from, on the same thread
  RunningHook* running_hook = nullptr;
};

/// Before hooks, then a replacement or the default behaviour, then after hooks.
/// An exception from the default behaviour passes through, so one that escapes a subject is seen.
Status dispatch(const Seam& seam, Binding& binding, void** arguments);

/// The innermost call in progress on this thread, or null.
const Call* current_call();

}  // namespace understudy::registry
