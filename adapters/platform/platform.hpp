#pragma once

// What differs for an adapter between HIP's AMD and NVIDIA platforms, and between its headers.

#include <hip/hip_runtime_api.h>

#ifdef __HIP_PLATFORM_NVIDIA__
/// What hipFree comes to at link time. Here it is an inline function around CUDA's.
#define ADAPTER_NATIVE_FREE cudaFree
#else
#define ADAPTER_NATIVE_FREE hipFree
#endif

namespace understudy::adapters::platform {

#ifdef __HIP_PLATFORM_NVIDIA__
inline constexpr bool nvidia = true;
inline constexpr const char* native_free_name = "cudaFree";
#else
inline constexpr bool nvidia = false;
inline constexpr const char* native_free_name = "hipFree";
#endif

/// The field was renamed in HIP 5.5.
auto memory_type(const auto& attributes) {
  if constexpr (requires { attributes.type; }) {
    return attributes.type;
  } else {
    return attributes.memoryType;
  }
}

}  // namespace understudy::adapters::platform
