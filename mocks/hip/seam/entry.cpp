// The way into every exported function, and the rules that hold for all of them.
// Evidence: clr 5.6.1 to 6.4.3, hip_error.cpp and hip_internal.hpp; AMD's 7.0 notes.

#include <array>
#include <atomic>
#include <cstring>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "harness/runtime/registry/bypass.hpp"
#include "harness/runtime/registry/observer.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/immortal.hpp"
#include "mocks/hip/simulated/call.hpp"
#include "mocks/hip/simulated/devices/visibility.hpp"
#include "mocks/hip/simulated/graphs/capture.hpp"

namespace understudy::mocks::hip {

namespace {

using registry::Binding;
using registry::Status;
using registry::Type;

enum class Needs : std::uint8_t {
  nothing,  // it does not start the runtime, or touch the last error
  runtime,
  device,
  own_thread,  // a device too, but it touches only the thread's state, and so takes no lock
};

constexpr std::array<std::string_view, 2> work_without_runtime{"hipDrvGetErrorName",
                                                               "hipDrvGetErrorString"};
constexpr std::array<std::string_view, 3> work_without_device{
    "hipGetDeviceCount", "hipDriverGetVersion", "hipRuntimeGetVersion"};
constexpr std::array<std::string_view, 4> work_on_own_thread{
    "hipGetDevice", "hipGetLastError", "hipPeekAtLastError", "hipExtGetLastError"};

Needs classify(const registry::Signature& signature) {
  const std::string_view name = signature.name;
  if (!signature.returns_status || contains(work_without_runtime, name)) return Needs::nothing;
  if (contains(work_on_own_thread, name)) return Needs::own_thread;
  return contains(work_without_device, name) ? Needs::runtime : Needs::device;
}

machine_file::MachineSpec read_environment(const machine_file::MachineSpec& whole,
                                           RocmVersion release) {
  the_serialization = Serialization::of_this_process(release);
  return visible_machine(whole, DeviceEnvironment::of_this_process(), release);
}

struct Library {
  Library() {
    the_simulation = &simulation;
    registry::add_seam("hip", &the_simulation);
    for (const Binding& binding : bindings()) needs.push_back(classify(binding.signature));
  }

  [[nodiscard]] Needs needs_of(const Binding& binding) const { return needs[&binding - first]; }

  machine::Simulation simulation{HIP_VERSION_MAJOR, read_environment};
  const bool is_beneath_forwarder = controls::has_forwarder();
  const Binding* first = bindings().data();
  std::vector<Needs> needs;
};

[[gnu::always_inline]] inline Library& library() {
  static constinit std::atomic<Library*> known = nullptr;
  Library* self = known.load(std::memory_order_acquire);
  if (self == nullptr) [[unlikely]] {
    known = self = &immortal<Library>();
  }
  return *self;
}

[[gnu::constructor]] void start_on_load() { library(); }

// Like ROCm's, it is destroyed after the program's own statics if the program links the library,
// and before those that were made earlier if it opens it.
const struct Teardown {
  ~Teardown() {
    if (releases::runtime_is_torn_down.in(rocm())) simulation().tear_down();
  }
} teardown;

/// The lock, for a call. The program gets its guards before it gets the result.
struct CallLock : Lock {
  ~CallLock() {
    if (machine::Machine* machine = simulation().if_running()) machine->watch().arm();
  }
};

/// Gives a function that returns no hipError_t a result that is no success.
void store_failure(const registry::Signature& signature, void** arguments) {
  const Type& type = *signature.result;
  if (signature.returns_status || type.kind == Type::Kind::none) return;
  void* result = arguments[signature.parameters.size()];
  std::memset(result, type.kind == Type::Kind::signed_integer ? 0xff : 0, type.size_bytes);
  if (type.kind == Type::Kind::text) *static_cast<const char**>(result) = "";
  if (type.kind == Type::Kind::enumeration) {
    *static_cast<hiprtcResult*>(result) = HIPRTC_ERROR_INTERNAL_ERROR;
  }
}

// A machine with no GPU has no driver either, unlike one whose devices are hidden.
hipError_t error_for_no_device(std::string_view function, bool is_first_call) {
  const bool start_failed = is_first_call && function != "hipSetDevice" &&
                            simulation().machine().devices.empty() &&
                            releases::first_call_without_driver_is_invalid_device.in(rocm());
  return start_failed || releases::no_device_is_invalid_device.in(rocm()) ? hipErrorInvalidDevice
                                                                          : hipErrorNoDevice;
}

Status run_body(const Binding& binding, void** arguments) {
  Library& self = library();
  const Needs needs = self.needs_of(binding);
  std::optional<CallLock> lock;
  hipError_t error = hipSuccess;
  try {
    if (needs != Needs::own_thread || !self.simulation.has_devices()) {
      lock.emplace();
      if (needs != Needs::nothing && needs != Needs::own_thread) self.simulation.check_stage();
      const bool is_first = self.simulation.if_running() == nullptr;
      if (needs != Needs::nothing && self.simulation.running().device_count() == 0 &&
          needs != Needs::runtime) {
        return error_for_no_device(binding.signature.name, is_first);
      }
    }
    if (lock && capturing_streams != 0) check_during_capture(binding.signature.name);
    if (binding.behaviour != nullptr) return binding.behaviour(arguments);
    error = unmodelled(binding.signature.name);
  } catch (const ApiError& thrown) {
    error = thrown.error;
  } catch (const std::bad_alloc&) {
    error = hipErrorOutOfMemory;
  } catch (const std::system_error&) {
    error = hipErrorOperatingSystem;  // no thread could be started
  }
  store_failure(binding.signature, arguments);
  return error;
}

std::string name_of(const Type& /*type*/, std::uintptr_t value) {
  return simulation().name_of(value);
}

constexpr registry::Seam seam{.default_behaviour = run_body,
                              .hook_threw = hipErrorUnknown,
                              .current_device = [] { return this_thread().device; },
                              .name_of = name_of};

/// As a real runtime would: the hooks, the log and the findings are the forwarder's.
Status run_unseen(const Binding& binding, void** arguments) {
  const registry::Unobserved unobserved;
  return run_body(binding, arguments);
}

}  // namespace

// The last error is set out here, so that it also follows what a hook or a fault returns.
Status enter(Binding& binding, void** arguments) {
  Library& self = library();
  machine::ThreadState& thread = self.simulation.this_thread();
  const bool outer_keeps = std::exchange(thread.keeps_last_error, false);
  const Status status = self.is_beneath_forwarder ? run_unseen(binding, arguments)
                                                  : registry::dispatch(seam, binding, arguments);
  const bool keeps = std::exchange(thread.keeps_last_error, outer_keeps);
  if (keeps || self.needs_of(binding) == Needs::nothing) return status;

  thread.last_result = status;
  const bool is_error = status != hipSuccess && status != hipErrorNotReady;
  if (is_error || !releases::last_error_survives_success.in(self.simulation.rocm())) {
    thread.last_error = status;
  }
  return status;
}

}  // namespace understudy::mocks::hip
