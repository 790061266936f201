#pragma once

// What the subject offers, found at first use and kept for the process, and what a case may need.

#include <understudy/case.hpp>
#include <utility>

#include "conformance/ur/support/handles.hpp"

namespace understudy::conformance::ur {

using cases::checks;
using cases::Need;
using cases::simulator;
using cases::suspect;

ur_adapter_handle_t adapter();
const std::vector<ur_platform_handle_t>& platforms();
/// The first one with a device. Skips the case where there is none.
ur_platform_handle_t platform();
/// Of that platform; there is at least one.
const Devices& all_devices();
inline Device first_device() { return all_devices().front(); }
inline Device last_device() { return all_devices().back(); }
/// The first and the last, or the only one.
Devices outer_devices();

std::vector<ur_platform_handle_t> platforms_of(ur_adapter_handle_t adapter);
Devices devices_of(ur_platform_handle_t platform, ur_device_type_t type);

/// Skips the case where the subject does not run on HIP.
HipProbe& hip();
bool has_hip();
/// HIP's number for the device, from its native handle.
int ordinal_of(Device device);

/// NEEDS, for a helper of any depth.
void demand(const Need& need);

Need devices(std::size_t count);
Need hip_runtime();
Need feature(Device device, ur_device_info_t query);
/// For a query that not every release has.
Need feature(Device device, std::string_view query);
/// Cases keep to small allocations on hardware, which may be shared.
Need simulated_memory(Device device, std::uint64_t size_bytes);
Need copies_2d(ur_context_handle_t context);

/// Two devices of which the first can, or cannot, reach the second. Skips the case without them.
std::pair<Device, Device> linked_pair();
std::pair<Device, Device> unlinked_pair();

}  // namespace understudy::conformance::ur
