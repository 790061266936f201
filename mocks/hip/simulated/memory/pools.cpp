// Stream-ordered allocation.
// Evidence: clr 5.6.1 to 6.4.3, hip_mempool.cpp.

#include "mocks/hip/simulated/memory/pools.hpp"

#include <fmt/format.h>

#include <span>

#include "mocks/hip/simulated/devices/device_state.hpp"
#include "mocks/hip/simulated/graphs/capture.hpp"

namespace understudy::mocks::hip {
namespace {

using machine::Pool;

Pool& default_pool(int ordinal) {
  require_feature(ordinal, "MemoryPoolsSupported");
  std::shared_ptr<Pool>& pool = the_machine().device(ordinal).default_pool;
  if (!pool) pool = the_machine().objects().create<Pool>(ordinal, std::nullopt);
  return *pool;
}

Pool& current_pool(int ordinal) {
  const std::shared_ptr<Pool>& chosen = the_machine().device(ordinal).current_pool;
  return chosen ? *chosen : default_pool(ordinal);
}

machine::Stream& ordering_stream(hipStream_t handle) {
  return stream_of(handle, releases::pool_dead_stream_is_invalid_handle.in(rocm())
                               ? hipErrorInvalidHandle
                               : hipErrorInvalidValue);
}

hipError_t allocate(void** pointer, size_t size, Pool& pool, machine::Stream& stream) {
  require(size != 0 || releases::async_allocation_takes_size_0.in(rocm()));
  *pointer = nullptr;
  if (size == 0) return hipSuccess;
  require_usable(pool.device);
  if (stream.is_capturing) {
    hipMemAllocNodeParams node{.bytesize = size};
    node.poolProps.allocType = hipMemAllocationTypePinned;
    node.poolProps.location = {hipMemLocationTypeDevice, pool.device};
    graph_pool(pool.device).peer_access.merge(machine::PeerAccess(pool.peer_access));
    const hipError_t result = capture(stream, allocation_of(&node));
    if (result == hipSuccess) *pointer = node.dptr;
    return result;
  }
  const Allocation* block = memory().allocate_from(pool, size, stream);
  if (block == nullptr) return hipErrorOutOfMemory;
  *pointer = pointer_to(block->base());
  Access whole = block->write_of_all();
  whole.region.width_bytes = size;
  return submit(stream, {Allocate{}, {whole}});
}

/// Null for another attribute.
bool* switch_for(Pool& pool, hipMemPoolAttr attribute) {
  const unsigned index = static_cast<unsigned>(attribute) - hipMemPoolReuseFollowEventDependencies;
  return index < pool.reuse_switches.size() ? &pool.reuse_switches[index] : nullptr;
}

std::uint64_t& counter_for(Pool& pool, hipMemPoolAttr attribute) {
  switch (attribute) {
    case hipMemPoolAttrReleaseThreshold:
      return pool.release_threshold_bytes;
    case hipMemPoolAttrReservedMemHigh:
      return pool.most_reserved_bytes;
    case hipMemPoolAttrUsedMemCurrent:
      return pool.used_bytes;
    case hipMemPoolAttrUsedMemHigh:
      return pool.most_used_bytes;
    default:
      throw ApiError{hipErrorInvalidValue};
  }
}

std::uint64_t count_of(Pool& pool, hipMemPoolAttr attribute) {
  return attribute == hipMemPoolAttrReservedMemCurrent ? pool.reserved_bytes()
                                                       : counter_for(pool, attribute);
}

hipError_t set_counter(Pool& pool, hipMemPoolAttr attribute, const void* value) {
  const bool is_peak =
      attribute == hipMemPoolAttrReservedMemHigh || attribute == hipMemPoolAttrUsedMemHigh;
  require(value != nullptr && (is_peak || attribute == hipMemPoolAttrReleaseThreshold));
  const std::uint64_t given = *static_cast<const std::uint64_t*>(value);
  require(!is_peak || given == 0);
  counter_for(pool, attribute) = given;
  return hipSuccess;
}

hipMemPoolAttr pool_attribute_for(hipGraphMemAttributeType attribute) {
  constexpr std::array same{hipMemPoolAttrUsedMemCurrent, hipMemPoolAttrUsedMemHigh,
                            hipMemPoolAttrReservedMemCurrent, hipMemPoolAttrReservedMemHigh};
  require(static_cast<unsigned>(attribute) < same.size());
  return same[attribute];
}

template <class Properties>
std::uint64_t limit_in(const Properties& properties) {
  if constexpr (requires { properties.maxSize; }) return properties.maxSize;
  return 0;
}

}  // namespace

Pool& graph_pool(int ordinal) {
  std::shared_ptr<Pool>& pool = device_at(ordinal).graph_pool;
  if (!pool) pool = std::make_shared<Pool>();
  pool->device = ordinal;
  pool->is_of_graphs = true;
  return *pool;
}

hipError_t Runtime::hipDeviceGetDefaultMemPool(hipMemPool_t* pool, int device) {
  require(pool != nullptr);
  *pool = handle_of<hipMemPool_t>(default_pool(device_at(device).ordinal));
  return hipSuccess;
}

hipError_t Runtime::hipDeviceGetMemPool(hipMemPool_t* pool, int device) {
  require(pool != nullptr && the_machine().has_device(device));
  *pool = handle_of<hipMemPool_t>(current_pool(device));
  return hipSuccess;
}

hipError_t Runtime::hipDeviceSetMemPool(int device, hipMemPool_t handle) {
  require(the_machine().has_device(device));
  Pool& pool = pool_of(handle);
  if (pool.device != device) {
    return reject(hipErrorInvalidDevice, Rule::wrong_device,
                  fmt::format("{} belongs to device {}, not to device {}",
                              simulation().name_of(pool.handle), pool.device, device),
                  pool.created);
  }
  the_machine().device(device).current_pool = pool.shared_from_this();
  return hipSuccess;
}

hipError_t Runtime::hipMemPoolCreate(hipMemPool_t* handle, const hipMemPoolProps* properties) {
  require(handle != nullptr && properties != nullptr);
  require(properties->allocType == hipMemAllocationTypePinned);
  const hipMemLocation& location = properties->location;
  require(location.type == hipMemLocationTypeDevice && the_machine().has_device(location.id));
  require_feature(location.id, "MemoryPoolsSupported");
  const auto pool = the_machine().objects().create<Pool>(location.id, Rule::leak_handle);
  pool->handle_types = properties->handleTypes;
  pool->limit_bytes = limit_in(*properties);
  *handle = handle_of<hipMemPool_t>(*pool);
  return hipSuccess;
}

hipError_t Runtime::hipMemPoolDestroy(hipMemPool_t handle) {
  Pool& pool = pool_of(handle);
  machine::Device& device = the_machine().device(pool.device);
  require(&pool != device.default_pool.get());
  if (&pool == device.current_pool.get()) device.current_pool.reset();
  memory().close(pool);
  the_machine().objects().destroy(pool);
  return hipSuccess;
}

hipError_t Runtime::hipMallocAsync(void** ptr, size_t size, hipStream_t handle) {
  require(ptr != nullptr);
  machine::Stream& stream = ordering_stream(handle);
  return allocate(ptr, size, current_pool(stream.device), stream);
}

hipError_t Runtime::hipMallocFromPoolAsync(void** ptr, size_t size, hipMemPool_t handle,
                                           hipStream_t stream) {
  require(ptr != nullptr);
  Pool& pool = pool_of(handle);
  return allocate(ptr, size, pool, ordering_stream(stream));
}

hipError_t Runtime::hipFreeAsync(void* ptr, hipStream_t handle) {
  if (ptr == nullptr) {
    return releases::async_free_takes_null.in(rocm()) ? hipSuccess : hipErrorInvalidValue;
  }
  machine::Stream& stream = ordering_stream(handle);
  if (stream.is_capturing) return capture(stream, free_of(ptr));
  const auto block = allocation_to_free(ptr).shared_from_this();
  if (!block->pool) return wait_and_free(*block);
  const auto keep = stream.shared_from_this();
  const hipError_t result = submit(stream, memory().free_on_stream(*block));
  block->block.freed_at = stream.latest;
  block->block.freed_on = stream.handle;
  return result;
}

hipError_t Runtime::hipMemPoolTrimTo(hipMemPool_t handle, size_t kept_bytes) {
  // A free that waits for no kernel would have finished by now.
  memory().trim(pool_of(handle), kept_bytes, [](const machine::Block& block) {
    return std::ranges::any_of(timeline().needed_for({block.freed_at}), [](CommandId each) {
      return timeline().pending(each)->command.as<Launch>() != nullptr;
    });
  });
  return hipSuccess;
}

hipError_t Runtime::hipMemPoolGetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute,
                                           void* value) {
  require(value != nullptr);
  Pool& pool = pool_of(handle);
  if (const bool* on = switch_for(pool, attribute)) {
    *static_cast<std::int32_t*>(value) = *on ? 1 : 0;
  } else {
    *static_cast<std::uint64_t*>(value) = count_of(pool, attribute);
  }
  return hipSuccess;
}

hipError_t Runtime::hipMemPoolSetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute,
                                           void* value) {
  require(value != nullptr);
  Pool& pool = pool_of(handle);
  if (bool* on = switch_for(pool, attribute)) {
    *on = *static_cast<std::int32_t*>(value) != 0;
    return hipSuccess;
  }
  return set_counter(pool, attribute, value);
}

hipError_t Runtime::hipDeviceGetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
                                                  void* value) {
  Pool& pool = graph_pool(device);
  require(value != nullptr);
  *static_cast<std::uint64_t*>(value) = count_of(pool, pool_attribute_for(attribute));
  return hipSuccess;
}

hipError_t Runtime::hipDeviceSetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
                                                  void* value) {
  Pool& pool = graph_pool(device);
  return set_counter(pool, pool_attribute_for(attribute), value);
}

hipError_t Runtime::hipDeviceGraphMemTrim(int device) {
  memory().trim(graph_pool(device), 0);
  return hipSuccess;
}

hipError_t Runtime::hipMemPoolSetAccess(hipMemPool_t handle, const hipMemAccessDesc* grants,
                                        size_t count) {
  require(grants != nullptr);
  Pool& pool = pool_of(handle);
  require(count <= static_cast<size_t>(the_machine().device_count()), hipErrorInvalidDevice);
  for (const hipMemAccessDesc& grant : std::span(grants, count)) {
    const int device = grant.location.id;
    require(grant.location.type == hipMemLocationTypeDevice);
    require(the_machine().has_device(device) && grant.flags != hipMemAccessFlagsProtNone,
            hipErrorInvalidDevice);
    require(grant.flags <= hipMemAccessFlagsProtReadWrite);
    if (device != pool.device) pool.peer_access[device] = grant.flags;
  }
  return hipSuccess;
}

hipError_t Runtime::hipMemPoolGetAccess(hipMemAccessFlags* flags, hipMemPool_t handle,
                                        hipMemLocation* location) {
  require(flags != nullptr && location != nullptr);
  const Pool& pool = pool_of(handle);
  require(location->type == hipMemLocationTypeDevice && the_machine().has_device(location->id));
  const auto grant = pool.peer_access.find(location->id);
  *flags = location->id == pool.device       ? hipMemAccessFlagsProtReadWrite
           : grant == pool.peer_access.end() ? hipMemAccessFlagsProtNone
                                             : static_cast<hipMemAccessFlags>(grant->second);
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
