#pragma once

#include <deque>
#include <string>

#include "adapters/ur-hip/platform/device.hpp"

namespace understudy::adapters::ur_hip {

/// The one platform, which holds every device that HIP shows. It lives as long as the process.
class Platform : public Object<Platform, ur_platform_handle_t_> {
 public:
  /// The first call starts HIP. If that fails, the next call tries again.
  static Platform& instance();

  std::deque<Device>& devices() { return devices_; }
  Device& device(std::size_t ordinal);

 private:
  Platform();

  std::deque<Device> devices_;
};

ur_adapter_handle_t adapter_handle();

/// urPlatformGet, whose parameters depend on the UR release.
void list_platforms(uint32_t capacity, ur_platform_handle_t* platforms, uint32_t* count);

std::string runtime_version();

}  // namespace understudy::adapters::ur_hip
