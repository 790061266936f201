#include "adapters/ur-hip/platform/device.hpp"

#include <algorithm>
#include <span>
#include <string_view>

#include "adapters/ur-hip/common/hip_platforms.hpp"
#include "adapters/ur-hip/common/reply.hpp"
#include "adapters/ur-hip/platform/platform.hpp"

namespace understudy::adapters::ur_hip {

Device::Device(int ordinal) : ordinal_(ordinal) {
  CHECK_HIP(hipGetDeviceProperties(&properties_, ordinal));
}

bool Device::has(hipDeviceAttribute_t feature) const {
  int value = 0;
  CHECK_HIP(hipDeviceGetAttribute(&value, feature, ordinal_));
  return value != 0;
}

DeviceScope::DeviceScope(const Device& device) : ordinal_(device.ordinal()) {
  CHECK_HIP(hipGetDevice(&previous_));
  CHECK_HIP(hipSetDevice(ordinal_));
}

DeviceScope::~DeviceScope() {
  if (previous_ != ordinal_) CHECK_HIP_LATER(hipSetDevice(previous_));
}

extern "C" {

ur_result_t urDeviceGet(ur_platform_handle_t platform, ur_device_type_t type, uint32_t capacity,
                        ur_device_handle_t* devices, uint32_t* count) {
  return guarded([&] {
    require(type != UR_DEVICE_TYPE_FORCE_UINT32, UR_RESULT_ERROR_INVALID_ENUMERATION,
            "there is no such device type");
    const bool wants_gpus =
        type == UR_DEVICE_TYPE_GPU || type == UR_DEVICE_TYPE_ALL || type == UR_DEVICE_TYPE_DEFAULT;
    std::vector<ur_device_handle_t> found;
    if (wants_gpus) {
      for (Device& device : Platform::of(platform).devices()) found.push_back(device.handle());
    }
    list_handles(found, capacity, devices, count);
  });
}

// Only sub-devices are counted, and HIP has none.
ur_result_t urDeviceRetain(ur_device_handle_t) { return UR_RESULT_SUCCESS; }
ur_result_t urDeviceRelease(ur_device_handle_t) { return UR_RESULT_SUCCESS; }

ur_result_t urDeviceSelectBinary(ur_device_handle_t, const ur_device_binary_t* binaries,
                                 uint32_t count, uint32_t* selected) {
  return guarded([&] {
    require(count != 0, UR_RESULT_ERROR_INVALID_SIZE, "there is no binary to select from");
    const std::span candidates(binaries, count);
    const auto match = std::ranges::find_if(candidates, [](const ur_device_binary_t& binary) {
      return binary.pDeviceTargetSpec != nullptr &&
             std::string_view(binary.pDeviceTargetSpec) == hip_platform::binary_target;
    });
    require(match != candidates.end(), UR_RESULT_ERROR_INVALID_BINARY,
            "no binary was compiled for this kind of device");
    *selected = match - candidates.begin();
  });
}

ur_result_t urDeviceGetNativeHandle(ur_device_handle_t device, ur_native_handle_t* native) {
  *native = Device::of(device).ordinal();
  return UR_RESULT_SUCCESS;
}

ur_result_t urDeviceCreateWithNativeHandle(ur_native_handle_t native, ur_adapter_handle_t,
                                           const ur_device_native_properties_t*,
                                           ur_device_handle_t* device) {
  return guarded([&] { *device = Platform::instance().device(native).handle(); });
}

ur_result_t urDeviceGetGlobalTimestamps(ur_device_handle_t handle, uint64_t* device_ns,
                                        uint64_t* host_ns) {
  return guarded([&] {
    Device& device = Device::of(handle);
    if (device_ns != nullptr) {
      const DeviceScope scope(device);
      *device_ns = device.clock().now_ns();
    }
    if (host_ns != nullptr) *host_ns = host_now_ns();
  });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
