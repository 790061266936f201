#include <algorithm>
#include <bit>

#include "adapters/ur-hip/common/reply.hpp"
#include "adapters/ur-hip/memory/block.hpp"
#include "adapters/ur-hip/memory/pool.hpp"

namespace understudy::adapters::ur_hip {
namespace {

std::size_t alignment_of(const ur_usm_desc_t* description) {
  if (description == nullptr) return hip_alignment;
  require((description->hints & UR_USM_ADVICE_FLAGS_MASK) == 0, UR_RESULT_ERROR_INVALID_ENUMERATION,
          "there is no such hint");
  require(description->align == 0 || std::has_single_bit(description->align),
          UR_RESULT_ERROR_INVALID_VALUE, "the alignment is not a power of two");
  return std::max<std::size_t>(description->align, hip_alignment);
}

void check_size(const Device& device, std::size_t size_bytes) {
  require(size_bytes != 0 && size_bytes <= device.max_allocation_bytes(),
          UR_RESULT_ERROR_INVALID_USM_SIZE, "the size is zero, or more than the device allows");
}

Allocations::Ownership allocate_from_hip(ur_usm_type_t type, const Device& device,
                                         std::size_t size_bytes, std::size_t alignment) {
  const auto block = std::make_shared<Block>(type, device, size_bytes, alignment);
  return {block, block->data()};
}

void* allocate(Context& context, ur_usm_type_t type, Device& device,
               const ur_usm_desc_t* description, ur_usm_pool_handle_t pool,
               std::size_t size_bytes) {
  check_size(device, size_bytes);
  const std::size_t alignment = alignment_of(description);
  require(pool == nullptr || &Pool::of(pool).context() == &context, UR_RESULT_ERROR_INVALID_CONTEXT,
          "the pool belongs to another context");

  auto ownership = pool == nullptr ? allocate_from_hip(type, device, size_bytes, alignment)
                                   : Pool::of(pool).allocate(type, device, size_bytes, alignment);
  LateErrors::rethrow();
  auto* base = static_cast<std::byte*>(ownership.get());
  context.allocations().add(
      {base, size_bytes, type, type == UR_USM_TYPE_HOST ? nullptr : device.handle()},
      std::move(ownership));
  return base;
}

void answer(Context& context, const void* pointer, ur_usm_alloc_info_t query, const Reply& reply) {
  const std::optional<Allocation> found = context.allocations().find(pointer);
  const auto allocation = [&] {
    require(found.has_value(), UR_RESULT_ERROR_INVALID_VALUE,
            "the pointer is not USM of this context");
    return *found;
  };
  switch (query) {
    case UR_USM_ALLOC_INFO_TYPE:
      return reply.value<ur_usm_type_t>(found ? found->type : UR_USM_TYPE_UNKNOWN);
    case UR_USM_ALLOC_INFO_BASE_PTR:
      return reply.value<void*>(allocation().base);
    case UR_USM_ALLOC_INFO_SIZE:
      return reply.value<size_t>(allocation().size_bytes);
    case UR_USM_ALLOC_INFO_DEVICE:
      return reply.value<ur_device_handle_t>(allocation().device);
    case UR_USM_ALLOC_INFO_POOL:
      return reply.value<ur_usm_pool_handle_t>(context.owning_pool(allocation().base));
    default:
      unknown_query();
  }
}

}  // namespace

extern "C" {

ur_result_t urUSMHostAlloc(ur_context_handle_t handle, const ur_usm_desc_t* description,
                           ur_usm_pool_handle_t pool, size_t size_bytes, void** pointer) {
  return guarded([&] {
    Context& context = Context::of(handle);
    for (ur_device_handle_t device : context.devices()) check_size(Device::of(device), size_bytes);
    // Pinned memory has an owner too, which should not be a device outside the context.
    *pointer =
        allocate(context, UR_USM_TYPE_HOST, context.first_device(), description, pool, size_bytes);
  });
}

ur_result_t urUSMDeviceAlloc(ur_context_handle_t handle, ur_device_handle_t device,
                             const ur_usm_desc_t* description, ur_usm_pool_handle_t pool,
                             size_t size_bytes, void** pointer) {
  return guarded([&] {
    Context& context = Context::of(handle);
    *pointer = allocate(context, UR_USM_TYPE_DEVICE, context.member(device), description, pool,
                        size_bytes);
  });
}

ur_result_t urUSMSharedAlloc(ur_context_handle_t handle, ur_device_handle_t device,
                             const ur_usm_desc_t* description, ur_usm_pool_handle_t pool,
                             size_t size_bytes, void** pointer) {
  return guarded([&] {
    Context& context = Context::of(handle);
    Device& owner = context.member(device);
    require(owner.has(hipDeviceAttributeManagedMemory), UR_RESULT_ERROR_INVALID_OPERATION,
            "the device has no managed memory");
    *pointer = allocate(context, UR_USM_TYPE_SHARED, owner, description, pool, size_bytes);
  });
}

ur_result_t urUSMFree(ur_context_handle_t handle, void* pointer) {
  return guarded([&] {
    Context& context = Context::of(handle);
    const Allocations::Ownership ownership = context.allocations().remove(pointer);
    require(ownership != nullptr, UR_RESULT_ERROR_INVALID_MEM_OBJECT,
            "no allocation of this context starts at the pointer");
    // hipFree waits for the owning device alone, and a pool for none.
    context.finish_queues();
  });
}

ur_result_t urUSMGetMemAllocInfo(ur_context_handle_t context, const void* pointer,
                                 ur_usm_alloc_info_t query, size_t capacity, void* value,
                                 size_t* size) {
  return guarded([&] { answer(Context::of(context), pointer, query, {capacity, value, size}); });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
