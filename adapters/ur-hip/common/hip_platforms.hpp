#pragma once

// What this adapter knows of HIP's platform.

#include <hip/hip_runtime_api.h>
#include <ur_api.h>

#include <cstdint>
#include <string>

namespace understudy::adapters::ur_hip::hip_platform {

inline constexpr const char* vendor = "Advanced Micro Devices, Inc.";
inline constexpr std::uint32_t pci_vendor_id = 0x1002;
inline constexpr const char* binary_target = UR_DEVICE_BINARY_TARGET_AMDGCN;
inline constexpr std::uint64_t max_work_items_per_dimension = UINT32_MAX;

/// Without the features that follow a colon: SYCL 2025.3 takes "gfx90a:xnack-" for an unknown one.
inline std::string architecture(const hipDeviceProp_t& properties) {
  const std::string name = properties.gcnArchName;
  return name.substr(0, name.find(':'));
}

inline std::string version_text(int version) {
  return std::to_string(version / 10'000'000) + "." + std::to_string(version / 100'000 % 100) +
         "." + std::to_string(version % 100'000);
}

}  // namespace understudy::adapters::ur_hip::hip_platform
