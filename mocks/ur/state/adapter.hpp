#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "harness/formats/machine_file/machine_spec.hpp"
#include "mocks/machine/lock.hpp"
#include "mocks/ur/state/handles.hpp"
#include "mocks/ur/state/usm.hpp"

namespace understudy::mocks::ur {

using DeviceList = std::vector<ur_device_handle_t>;

/// What a UrMachine sets, and puts back at its end.
struct Hardware {
  machine_file::MachineSpec machine;
  int backend = 2;  // OpenCL, under each of the names that UR has had for it
  std::set<std::pair<const void*, const void*>> enabled_peers;

  struct Placement {
    std::size_t platform = 0;
    ur_device_type_t type = UR_DEVICE_TYPE_GPU;

    friend bool operator==(const Placement&, const Placement&) = default;
  };
  /// Of each platform and of each device. Both are empty for one platform, with `backend` and GPUs.
  std::vector<int> backends;
  std::vector<Placement> placements;
};

/// That many like GPUs, all linked.
machine_file::MachineSpec linked_gpus(int count);

/// All that the mock remembers. Hold the Lock to touch any of it.
class Adapter {
 public:
  Handles handles;
  Usm usm;
  Hardware hardware;
  Object& object;
  Object& platform;
  bool reports_leaks_at_exit;

  /// The client's own functions that a default behaviour has made due. They run once it has let go
  /// of the lock, since they may wait for another thread's call.
  std::vector<std::function<void()>> pending_callbacks;

  Adapter();

  /// Those of the machine. A device's handle is the same on every machine.
  DeviceList devices();
  /// The first is `platform`.
  std::vector<ur_platform_handle_t> platforms();
  /// A handle that a callback made is like the first platform's GPU.
  int backend_of(ur_platform_handle_t handle);
  [[nodiscard]] Hardware::Placement placement_of(const void* device) const;
  /// Unset for a handle that a callback made.
  [[nodiscard]] std::optional<int> index_of(const void* device) const;
  /// A device that a callback made is like the machine's first.
  [[nodiscard]] const machine_file::DeviceSpec& spec_of(const void* device) const;
  std::uint64_t free_bytes(const void* device);

  /// Simulated: each reading is a microsecond after the last.
  std::uint64_t now_ns() { return clock_ns_ += 1000; }

 private:
  std::vector<ur_platform_handle_t> platforms_;
  DeviceList devices_;
  std::uint64_t clock_ns_ = 0;
};

/// It is never destroyed: clients release their handles from exit handlers.
Adapter& adapter();

inline Object& object_of(const void* handle) { return adapter().handles[handle]; }

/// Those that a context or a program was made for. One that a callback made has them all.
inline DeviceList devices_of(Object& object) {
  if (!object.as<DeviceList>().empty()) return object.as<DeviceList>();
  Object* context = object.source("context");
  return context != nullptr ? devices_of(*context) : adapter().devices();
}

}  // namespace understudy::mocks::ur
