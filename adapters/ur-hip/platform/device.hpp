#pragma once

#include <cstddef>

#include "adapters/ur-hip/common/errors.hpp"
#include "adapters/ur-hip/common/object.hpp"
#include "adapters/ur-hip/queue/clock.hpp"

namespace understudy::adapters::ur_hip {

/// A HIP device. It holds no HIP object, so listing the devices starts none of them.
class Device : public Object<Device, ur_device_handle_t_> {
 public:
  explicit Device(int ordinal);

  [[nodiscard]] int ordinal() const { return ordinal_; }
  [[nodiscard]] const hipDeviceProp_t& properties() const { return properties_; }
  [[nodiscard]] std::size_t max_allocation_bytes() const { return properties_.totalGlobalMem; }
  [[nodiscard]] bool has(hipDeviceAttribute_t feature) const;
  Clock& clock() { return clock_; }

 private:
  int ordinal_;
  hipDeviceProp_t properties_{};
  Clock clock_;
};

/// Makes a device current, and then puts back the one that the application had chosen.
class DeviceScope {
 public:
  explicit DeviceScope(const Device& device);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  int ordinal_;
  int previous_ = 0;
};

}  // namespace understudy::adapters::ur_hip
