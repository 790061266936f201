#include "real-device/nvidia/blocking.hpp"

#include <array>

#include "real-device/nvidia/context.hpp"

namespace understudy::nvidia {
namespace {

/// Null for host memory and managed memory.
const void* start_of_device_memory(const void* pointer) {
  unsigned type = 0;
  unsigned is_managed = 0;
  const void* start = nullptr;
  std::array asked{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR};
  std::array<void*, asked.size()> answers{&type, &is_managed, static_cast<void*>(&start)};
  cuPointerGetAttributes(asked.size(), asked.data(), answers.data(),
                         reinterpret_cast<CUdeviceptr>(pointer));
  return type == CU_MEMORYTYPE_DEVICE && is_managed == 0 ? start : nullptr;
}

hipError_t wait_for_null_stream() {
  // Our wait must not spoil the capture of another stream.
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  cuThreadExchangeStreamCaptureMode(&mode);
  const hipError_t status = call_with_context([] { return cuStreamSynchronize(nullptr); });
  cuThreadExchangeStreamCaptureMode(&mode);
  return status;
}

}  // namespace

hipError_t finish_copy(hipError_t status, const void* target, const void* source) {
  if (status != hipSuccess ||
      (start_of_device_memory(target) != nullptr && start_of_device_memory(source) != nullptr))
    return status;
  return wait_for_null_stream();
}

hipError_t finish_fill(hipError_t status, const void* target) {
  if (status != hipSuccess || (target != nullptr && start_of_device_memory(target) == target))
    return status;
  return wait_for_null_stream();
}

}  // namespace understudy::nvidia
