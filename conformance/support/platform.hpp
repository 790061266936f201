#pragma once

// What the cases must know of the HIP platform and its headers. What a runtime answers differently
// on NVIDIA is data, in fixtures/platform-differences.toml.

#include <hip/hip_runtime_api.h>

#include <string>

namespace understudy::conformance {

/// Whether the runtime is our libamdhip64 over CUDA. Asking does not start it.
inline bool on_nvidia() {
  static const bool has_cudas_names = std::string(hipGetErrorName(hipSuccess)) == "cudaSuccess";
  return has_cudas_names;
}

/// "hipErrorInvalidValue" on every platform; hipGetErrorName gives CUDA's names on NVIDIA.
std::string status_name(hipError_t status);

/// "device", "host", "managed" or "unregistered", whatever the headers call and number them.
std::string memory_type_name(const hipPointerAttribute_t& attributes);

/// The 16 bytes of a hipUUID as the vendor's tools print them.
std::string uuid_text(const std::string& bytes);

}  // namespace understudy::conformance
