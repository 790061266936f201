#pragma once

// Everything in which HIP's AMD and NVIDIA platforms differ, as far as this adapter goes.

#include <hip/hip_runtime_api.h>
#include <ur_api.h>

#include <cstdint>
#include <optional>
#include <string>

namespace understudy::adapters::ur_hip::hip_platform {

#ifdef __HIP_PLATFORM_NVIDIA__

inline constexpr const char* vendor = "NVIDIA Corporation";
inline constexpr std::uint32_t pci_vendor_id = 0x10de;
inline constexpr const char* binary_target = UR_DEVICE_BINARY_TARGET_NVPTX64;
inline constexpr std::uint64_t max_work_items_per_dimension = UINT64_MAX;
inline constexpr std::optional<hipMemoryAdvise> set_coarse_grain;
inline constexpr std::optional<hipMemoryAdvise> unset_coarse_grain;

/// This platform leaves gcnArchName unwritten.
inline std::string architecture(const hipDeviceProp_t& properties) {
  return "sm_" + std::to_string(properties.major * 10 + properties.minor);
}

inline std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

inline std::optional<int> device_of(hipStream_t /*stream*/) { return std::nullopt; }

inline hipDeviceptr_t device_address(const void* pointer) {
  return reinterpret_cast<hipDeviceptr_t>(pointer);
}

inline void* pointer_to(hipDeviceptr_t address) { return reinterpret_cast<void*>(address); }

#else

inline constexpr const char* vendor = "Advanced Micro Devices, Inc.";
inline constexpr std::uint32_t pci_vendor_id = 0x1002;
inline constexpr const char* binary_target = UR_DEVICE_BINARY_TARGET_AMDGCN;
inline constexpr std::uint64_t max_work_items_per_dimension = UINT32_MAX;
inline constexpr std::optional<hipMemoryAdvise> set_coarse_grain = hipMemAdviseSetCoarseGrain;
inline constexpr std::optional<hipMemoryAdvise> unset_coarse_grain = hipMemAdviseUnsetCoarseGrain;

/// Without the features that follow a colon: SYCL 2025.3 takes "gfx90a:xnack-" for an unknown one.
inline std::string architecture(const hipDeviceProp_t& properties) {
  const std::string name = properties.gcnArchName;
  return name.substr(0, name.find(':'));
}

inline std::string version_text(int version) {
  return std::to_string(version / 10'000'000) + "." + std::to_string(version / 100'000 % 100) +
         "." + std::to_string(version % 100'000);
}

inline std::optional<int> device_of(hipStream_t stream) { return hipGetStreamDeviceId(stream); }

inline hipDeviceptr_t device_address(const void* pointer) { return const_cast<void*>(pointer); }

inline void* pointer_to(hipDeviceptr_t address) { return address; }

#endif

}  // namespace understudy::adapters::ur_hip::hip_platform
