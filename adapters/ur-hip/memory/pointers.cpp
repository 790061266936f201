#include "adapters/ur-hip/memory/pointers.hpp"

#include "adapters/ur-hip/common/errors.hpp"

namespace understudy::adapters::ur_hip {

std::optional<int> device_holding(const void* pointer) {
  hipPointerAttribute_t attributes{};
  const hipError_t result = hipPointerGetAttributes(&attributes, pointer);
  // How ROCm 5 answers for pageable memory. ROCm 6 leaves the pointers null.
  if (result == hipErrorInvalidValue) return std::nullopt;
  check(result, "hipPointerGetAttributes");
  if (attributes.devicePointer == nullptr || attributes.hostPointer != nullptr) return std::nullopt;
  return attributes.device;
}

}  // namespace understudy::adapters::ur_hip
