#include "conformance/ur/support/machine.hpp"

#include <algorithm>

#include "conformance/ur/subject/calls.hpp"
#include "conformance/ur/support/info.hpp"
#include "conformance/ur/support/ur_release.hpp"

namespace understudy::conformance::ur {
namespace {

struct Enumerated {
  ur_adapter_handle_t adapter = nullptr;
  std::vector<ur_platform_handle_t> platforms;
  ur_platform_handle_t platform = nullptr;
  Devices devices;
};

// The adapter's reference is never released: after that, no case of a batch could get another.
Enumerated enumerate() {
  Enumerated found;
  MUST(urAdapterGet(1, &found.adapter, nullptr));
  found.platforms = platforms_of(found.adapter);
  for (ur_platform_handle_t candidate : found.platforms) {
    found.devices = devices_of(candidate, UR_DEVICE_TYPE_ALL);
    if (found.devices.empty()) continue;
    found.platform = candidate;
    break;
  }
  cases::begin_leak_scope();
  return found;
}

const Enumerated& enumerated() {
  static const Enumerated found = enumerate();
  return found;
}

const Enumerated& enumerated_with_a_device() {
  if (enumerated().devices.empty()) skip_case("needs a device");
  return enumerated();
}

std::pair<Device, Device> pair_where_access_is(bool wanted, const char* what) {
  // From the back, since device 0 is where a forgotten device switch lands.
  const Devices backwards(all_devices().rbegin(), all_devices().rend());
  for (Device from : backwards) {
    for (Device to : backwards) {
      if (from != to && hip().can_access_peer(ordinal_of(from), ordinal_of(to)) == wanted) {
        return {from, to};
      }
    }
  }
  skip_case(std::string("needs ") + what);
}

}  // namespace

ur_adapter_handle_t adapter() { return enumerated().adapter; }
const std::vector<ur_platform_handle_t>& platforms() { return enumerated().platforms; }
ur_platform_handle_t platform() { return enumerated_with_a_device().platform; }
const Devices& all_devices() { return enumerated_with_a_device().devices; }

Devices outer_devices() {
  return all_devices().size() == 1 ? all_devices() : Devices{first_device(), last_device()};
}

std::vector<ur_platform_handle_t> platforms_of(ur_adapter_handle_t adapter) {
  std::uint32_t count = 0;
  must_succeed(get_platforms(adapter, 0, nullptr, &count), "urPlatformGet");
  std::vector<ur_platform_handle_t> found(count);
  if (count > 0)
    must_succeed(get_platforms(adapter, count, found.data(), nullptr), "urPlatformGet");
  return found;
}

Devices devices_of(ur_platform_handle_t platform, ur_device_type_t type) {
  std::uint32_t count = 0;
  MUST(urDeviceGet(platform, type, 0, nullptr, &count));
  Devices found(count);
  if (count > 0) MUST(urDeviceGet(platform, type, count, found.data(), nullptr));
  return found;
}

bool has_hip() {
  return links_hip() || info<Backend>(adapter(), UR_ADAPTER_INFO_BACKEND) == UR_ADAPTER_BACKEND_HIP;
}

HipProbe& hip() {
  demand(hip_runtime());
  return hip_probe();
}

int ordinal_of(Device device) {
  ur_native_handle_t native = 0;
  demand(hip_runtime());
  // Without it no case could look under a HIP adapter, so there it is not optional.
  if (needs_a_detour(urDeviceGetNativeHandle(device, &native), "urDeviceGetNativeHandle")) {
    return static_cast<int>(std::ranges::find(all_devices(), device) - all_devices().begin());
  }
  return static_cast<int>(native);
}

void demand(const Need& need) {
  if (!need.met) skip_case("needs " + need.what);
}

Need devices(std::size_t count) {
  return {enumerated().devices.size() >= count, std::to_string(count) + " devices"};
}

Need hip_runtime() { return {has_hip(), "an adapter that runs on HIP"}; }

Need feature(Device device, ur_device_info_t query) {
  const InfoSource source = info_source(device);
  return {answers(source, query) && info<ur_bool_t>(source, query) != 0, query_name(source, query)};
}

Need feature(Device device, std::string_view query) {
  return feature(device, static_cast<ur_device_info_t>(query_named(info_source(device), query)));
}

Need copies_2d(ur_context_handle_t context) {
  return {info<ur_bool_t>(context, UR_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT) != 0, "2D copies"};
}

Need simulated_memory(Device device, std::uint64_t size_bytes) {
  return {simulator().met && has_hip() &&
              info<std::uint64_t>(device, UR_DEVICE_INFO_GLOBAL_MEM_SIZE) >= size_bytes,
          std::to_string(size_bytes >> 20) + " MiB on a simulated device"};
}

std::pair<Device, Device> linked_pair() { return pair_where_access_is(true, "a peer link"); }

std::pair<Device, Device> unlinked_pair() {
  return pair_where_access_is(false, "two devices without a peer link");
}

}  // namespace understudy::conformance::ur
