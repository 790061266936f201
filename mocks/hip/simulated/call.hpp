#pragma once

// What the body of an entry point works with. By the time a body runs, seam/entry.cpp
// holds the lock, has started the machine and has applied the no-device rule; afterwards it sets
// the last error. So a body is only checks, then the change of state.

#include <hip/hip_runtime_api.h>

#include <string>
#include <string_view>

#include "generated/hip_features.h"
#include "generated/hip_runtime.hpp"
#include "mocks/hip/simulated/releases.hpp"
#include "mocks/hip/simulated/streams/serialization.hpp"
#include "mocks/machine/simulation.hpp"

namespace understudy::mocks::hip {

using findings::Rule;

/// Set when the library is loaded, or by an earlier first call.
[[gnu::visibility("hidden")]] extern machine::Simulation* the_simulation;
/// Read when the machine starts.
[[gnu::visibility("hidden")]] extern Serialization the_serialization;

inline machine::Simulation& simulation() { return *the_simulation; }
inline machine::Machine& the_machine() { return simulation().running(); }
inline machine::Scheduler& scheduler() { return the_machine().scheduler(); }
inline machine::Timeline& timeline() { return the_machine().timeline(); }
inline machine::ThreadState& this_thread() { return simulation().this_thread(); }
inline machine::Device& current_device() { return the_machine().device(this_thread().device); }
inline RocmVersion rocm() { return simulation().rocm(); }

/// Thrown by a helper to end the call with an error. The wrapper catches it.
struct ApiError {
  hipError_t error;
};

inline void require(bool condition, hipError_t otherwise = hipErrorInvalidValue) {
  if (!condition) throw ApiError{otherwise};
}

/// Raises a finding at the call in progress, and returns `error`.
[[nodiscard]] hipError_t reject(hipError_t error, Rule rule, std::string message,
                                const findings::CallSite& origin = {});

/// Raises `unmodelled` and returns hipErrorNotSupported. `what` is a noun: "the flag 0x8".
[[nodiscard]] hipError_t unmodelled(std::string_view what);

/// Makes the call in progress leave the last error as it is, as a few of ROCm's paths do.
inline void keep_last_error() { this_thread().keeps_last_error = true; }

/// Ends the call with `otherwise` unless the handle is a live T. A dead one is a finding too.
template <class T>
T& object_of(const void* handle, hipError_t otherwise) {
  const machine::Objects& objects = the_machine().objects();
  if (T* object = objects.find<T>(handle)) return *object;
  objects.report_if_dead(handle);
  throw ApiError{otherwise};
}

/// Likewise, and knows the null, legacy and per-thread handles.
machine::Stream& stream_of(hipStream_t handle, hipError_t otherwise = hipErrorContextIsDestroyed);

/// As in `*stream = handle_of<hipStream_t>(object)`.
template <class HipHandle>
HipHandle handle_of(const machine::Object& object) {
  return reinterpret_cast<HipHandle>(object.handle);
}

/// What a wait returns: success, or the error that stands for a deadlock or for a kernel's fault.
/// On a fault, ROCm 7 returns that from every later call, and earlier releases abort.
inline hipError_t wait_status(bool finished) {
  if (!finished) return hipErrorLaunchTimeOut;
  return timeline().take_failure() ? hipErrorLaunchFailure : hipSuccess;
}

/// The same for a call whose purpose is to wait. After that, pools give memory back.
inline hipError_t synchronization_status(bool finished) {
  the_machine().memory().trim_to_thresholds();
  return wait_status(finished);
}

enum class HostWaits : bool { no, yes };

/// Makes it a node of the graph that the stream is capturing.
hipError_t capture(machine::Stream& stream, Command&& command);

inline hipError_t submit(machine::Stream& stream, Command&& command,
                         HostWaits waits = HostWaits::no) {
  if (stream.is_capturing) [[unlikely]]
    return capture(stream, std::move(command));
  if (waits == HostWaits::yes || the_serialization.waits_for(command))
    return wait_status(scheduler().submit_and_wait(stream, std::move(command)));
  scheduler().submit(stream, std::move(command));
  return hipSuccess;
}

/// Stops at the first that fails.
hipError_t submit_each(machine::Stream& stream, std::vector<Command> commands);

}  // namespace understudy::mocks::hip
