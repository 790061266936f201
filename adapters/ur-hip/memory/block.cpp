#include "adapters/ur-hip/memory/block.hpp"

#include "adapters/ur-hip/common/ranges.hpp"

namespace understudy::adapters::ur_hip {
namespace {

void free_pinned(void* pointer) { CHECK_HIP_LATER(hipHostFree(pointer)); }
void free_on_device(void* pointer) { CHECK_HIP_LATER(hipFree(pointer)); }

void* allocate(ur_usm_type_t type, std::size_t size_bytes) {
  void* pointer = nullptr;
  if (type == UR_USM_TYPE_DEVICE) {
    CHECK_HIP(hipMalloc(&pointer, size_bytes));
  } else if (type == UR_USM_TYPE_SHARED) {
    CHECK_HIP(hipMallocManaged(&pointer, size_bytes, hipMemAttachGlobal));
  } else {
    const hipError_t result =
        hipHostMalloc(&pointer, size_bytes, hipHostMallocPortable | hipHostMallocMapped);
    require(result != hipErrorOutOfMemory, UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
            "out of pinned host memory");
    check(result, "hipHostMalloc");
  }
  return pointer;
}

}  // namespace

Block::Block(ur_usm_type_t type, const Device& device, std::size_t size_bytes,
             std::size_t alignment) {
  // HIP takes no alignment, so a stricter one than its own costs a larger allocation.
  const std::size_t slack_bytes = alignment > hip_alignment ? alignment - hip_alignment : 0;
  const DeviceScope scope(device);
  allocation_ = {allocate(type, size_bytes + slack_bytes),
                 type == UR_USM_TYPE_HOST ? free_pinned : free_on_device};
  const auto address = reinterpret_cast<std::uintptr_t>(allocation_.get());
  if (slack_bytes != 0) padding_bytes_ = round_up(address, alignment) - address;
}

Block Block::adopt(void* device_memory) {
  Block block;
  block.allocation_ = {device_memory, free_on_device};
  return block;
}

}  // namespace understudy::adapters::ur_hip
