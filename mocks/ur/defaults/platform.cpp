#include <algorithm>

#include "mocks/ur/calls/call.hpp"
#include "mocks/ur/defaults/ur_releases.hpp"

namespace understudy::mocks::ur {
namespace {

/// The two-call idiom: the count, and as many handles as there is room for.
template <class Handle>
void list(const std::vector<Handle>& all, uint32_t room, Handle* handles, uint32_t* count) {
  require(handles == nullptr || room > 0, UR_RESULT_ERROR_INVALID_SIZE);
  if (handles != nullptr) std::copy_n(all.begin(), std::min<size_t>(room, all.size()), handles);
  set_if_asked(count, all.size());
}

}  // namespace

void Defaults::urAdapterGet(uint32_t room, ur_adapter_handle_t* adapters, uint32_t* count) {
  Object& self = adapter().object;
  list({self.handle<ur_adapter_handle_t>()}, room, adapters, count);
  if (adapters != nullptr) adapter().handles.retain(self);
}

void Defaults::urAdapterGetInfo(ur_adapter_handle_t handle, ur_adapter_info_t query,
                                UNDERSTUDY_ANSWER_PARAMETERS) {
  const Info info;
  switch (query) {
    case UR_ADAPTER_INFO_BACKEND:
      return info.number(adapter().backend_of(nullptr));
    case UR_ADAPTER_INFO_VERSION:
      return info.number(1);
    default:
      return info.common(handle);
  }
}

void list_platforms(uint32_t room, ur_platform_handle_t* platforms, uint32_t* count) {
  list(adapter().platforms(), room, platforms, count);
}

void Defaults::urPlatformGetInfo(ur_platform_handle_t platform, ur_platform_info_t query,
                                 UNDERSTUDY_ANSWER_PARAMETERS) {
  const Info info;
  switch (query) {
    case UR_PLATFORM_INFO_NAME:
      return info.text("Mock platform");
    case UR_PLATFORM_INFO_VENDOR_NAME:
      return info.text("Understudy");
    case UR_PLATFORM_INFO_VERSION:
      return info.text("OpenCL 3.0");
    case UR_PLATFORM_INFO_PROFILE:
      return info.text("FULL_PROFILE");
    case UR_PLATFORM_INFO_EXTENSIONS:
      return info.text("cl_khr_il_program cl_khr_subgroups");
    case UR_PLATFORM_INFO_BACKEND:
      return info.number(adapter().backend_of(platform));
    default:
      return answer_by_release(platform, query, info);
  }
}

void Defaults::urPlatformGetApiVersion(ur_platform_handle_t, ur_api_version_t* version) {
  required(version) = UR_API_VERSION_CURRENT;
}

void Defaults::urDeviceGet(ur_platform_handle_t platform, ur_device_type_t type, uint32_t room,
                           ur_device_handle_t* devices, uint32_t* count) {
  const std::vector platforms = adapter().platforms();
  // One that a callback made has the first one's devices.
  if (std::ranges::count(platforms, platform) == 0) platform = platforms.front();
  std::vector<ur_device_handle_t> matching = adapter().devices();
  std::erase_if(matching, [&](ur_device_handle_t device) {
    const Hardware::Placement placement = adapter().placement_of(device);
    return platforms[placement.platform] != platform ||
           (type != placement.type && type != UR_DEVICE_TYPE_ALL && type != UR_DEVICE_TYPE_DEFAULT);
  });
  list(matching, room, devices, count);
}

// A root device has no count, and the mock makes no others.
void Defaults::urDeviceRetain(ur_device_handle_t) {}
void Defaults::urDeviceRelease(ur_device_handle_t) {}

void Defaults::urDeviceGetGlobalTimestamps(ur_device_handle_t, uint64_t* device_ns,
                                           uint64_t* host_ns) {
  const uint64_t now_ns = adapter().now_ns();
  set_if_asked(device_ns, now_ns);
  set_if_asked(host_ns, now_ns);
}

}  // namespace understudy::mocks::ur
