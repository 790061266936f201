#include "adapters/ur-hip/platform/platform.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "adapters/ur-hip/common/hip_platforms.hpp"
#include "adapters/ur-hip/common/reply.hpp"
#include "adapters/ur-hip/ur_releases.hpp"

namespace understudy::adapters::ur_hip {
namespace {

int count_devices() {
  int count = 0;
  const hipError_t result = hipGetDeviceCount(&count);
  if (result == hipErrorNoDevice || result == hipErrorInsufficientDriver) return 0;
  check(result, "hipGetDeviceCount");
  return count;
}

void answer(ur_platform_info_t query, const Reply& reply) {
  switch (query) {
    case UR_PLATFORM_INFO_NAME:
      return reply.text("HIP");
    case UR_PLATFORM_INFO_VENDOR_NAME:
      return reply.text(hip_platform::vendor);
    case UR_PLATFORM_INFO_VERSION:
      return reply.text("HIP " + runtime_version());
    case UR_PLATFORM_INFO_EXTENSIONS:
      return reply.text("");
    case UR_PLATFORM_INFO_PROFILE:
      return reply.text("FULL_PROFILE");
    default:
      return release::answer(query, reply);
  }
}

}  // namespace

Platform::Platform() {
  const int count = count_devices();
  for (int ordinal = 0; ordinal < count; ++ordinal) devices_.emplace_back(ordinal);
}

Platform& Platform::instance() {
  // Never destroyed: SYCL uses its devices from static destructors of its own.
  static auto* const platform = new Platform;
  return *platform;
}

Device& Platform::device(std::size_t ordinal) {
  require(ordinal < devices_.size(), UR_RESULT_ERROR_INVALID_DEVICE, "HIP has no such device");
  return devices_[ordinal];
}

void list_platforms(uint32_t capacity, ur_platform_handle_t* platforms, uint32_t* count) {
  require(platforms != nullptr || count != nullptr, UR_RESULT_ERROR_INVALID_VALUE,
          "the call asks for neither platforms nor their number");
  Platform& platform = Platform::instance();
  std::vector<ur_platform_handle_t> found;
  if (!platform.devices().empty()) found.push_back(platform.handle());
  list_handles(found, capacity, platforms, count);
}

std::string runtime_version() {
  int version = 0;
  CHECK_HIP(hipRuntimeGetVersion(&version));
  return hip_platform::version_text(version);
}

extern "C" {

ur_result_t urPlatformGetInfo(ur_platform_handle_t, ur_platform_info_t query, size_t capacity,
                              void* value, size_t* size) {
  return guarded([&] { answer(query, {capacity, value, size}); });
}

ur_result_t urPlatformGetApiVersion(ur_platform_handle_t, ur_api_version_t* version) {
  *version = UR_API_VERSION_CURRENT;
  return UR_RESULT_SUCCESS;
}

ur_result_t urPlatformGetBackendOption(ur_platform_handle_t, const char* frontend_option,
                                       const char** backend_option) {
  return guarded([&] {
    constexpr std::array<std::string_view, 5> known = {"", "-O0", "-O1", "-O2", "-O3"};
    require(std::ranges::find(known, frontend_option) != known.end(), UR_RESULT_ERROR_INVALID_VALUE,
            "there is no such frontend option");
    // Binaries arrive compiled, so there is nothing left to optimise.
    *backend_option = "";
  });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
