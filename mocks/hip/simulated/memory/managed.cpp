// Advice and prefetching.
// Evidence: clr 5.6.1 to 6.4.3, hip_hmm.cpp.

#include <algorithm>
#include <span>

#include "mocks/hip/simulated/devices/device_state.hpp"
#include "mocks/hip/simulated/memory/pointers.hpp"

namespace understudy::mocks::hip {
namespace {

using machine::PageAdvice;

bool is_location(int device) {
  return device == hipCpuDeviceId || the_machine().has_device(device);
}

/// Null for pageable memory.
Allocation* checked_range(const void* pointer, size_t size) {
  return memory().allocation_of(checked_access({address_of(pointer), size}, Use::read));
}

std::function<void(PageAdvice&)> change_for(hipMemoryAdvise advice, int device) {
  switch (advice) {
    case hipMemAdviseSetReadMostly:
    case hipMemAdviseUnsetReadMostly:
      return [=](PageAdvice& pages) { pages.read_mostly = advice == hipMemAdviseSetReadMostly; };
    case hipMemAdviseSetPreferredLocation:
      return [=](PageAdvice& pages) { pages.preferred_location = device; };
    case hipMemAdviseUnsetPreferredLocation:
      return [](PageAdvice& pages) { pages.preferred_location.reset(); };
    case hipMemAdviseSetAccessedBy:
      return [=](PageAdvice& pages) { pages.accessed_by.insert(device); };
    case hipMemAdviseUnsetAccessedBy:
      return [=](PageAdvice& pages) { pages.accessed_by.erase(device); };
    case hipMemAdviseSetCoarseGrain:
    case hipMemAdviseUnsetCoarseGrain:
      return
          [=](PageAdvice& pages) { pages.coarse_grained = advice == hipMemAdviseSetCoarseGrain; };
  }
  throw ApiError{hipErrorInvalidValue};
}

std::vector<int> answer(hipMemRangeAttribute attribute, const PageAdvice& pages,
                        const Allocation* allocation) {
  switch (attribute) {
    case hipMemRangeAttributeReadMostly:
      return {pages.read_mostly ? 1 : 0};
    case hipMemRangeAttributePreferredLocation:
      return {pages.preferred_location.value_or(hipInvalidDeviceId)};
    case hipMemRangeAttributeLastPrefetchLocation:
      return {pages.last_prefetch_location.value_or(hipInvalidDeviceId)};
    case hipMemRangeAttributeAccessedBy:
      return {pages.accessed_by.begin(), pages.accessed_by.end()};
    case hipMemRangeAttributeCoherencyMode:
      return {pages.coarse_grained.value_or(allocation != nullptr && !allocation->fine_grained)
                  ? hipMemRangeCoherencyModeCoarseGrain
                  : hipMemRangeCoherencyModeFineGrain};
  }
  throw ApiError{hipErrorInvalidValue};
}

}  // namespace

hipError_t Runtime::hipMemAdvise(const void* ptr, size_t size, hipMemoryAdvise advice, int device) {
  const bool names_no_device =
      advice == hipMemAdviseSetReadMostly || advice == hipMemAdviseUnsetReadMostly;
  require(names_no_device || is_location(device), hipErrorInvalidDevice);
  require(ptr != nullptr && size != 0);
  Allocation* allocation = checked_range(ptr, size);
  require(!is_device_memory(allocation));
  require(allocation != nullptr || releases::advises_pageable_memory.in(rocm()),
          hipErrorOutOfMemory);
  memory().advice_for(allocation).change(address_of(ptr), size, change_for(advice, device));
  return hipSuccess;
}

#ifdef UNDERSTUDY_HIP_HAS_hipMemAdvise_v2
namespace {

int ordinal_at(const hipMemLocation& location) {
  require(location.type >= hipMemLocationTypeDevice &&
          location.type <= hipMemLocationTypeHostNumaCurrent);
  return location.type == hipMemLocationTypeDevice ? location.id : hipCpuDeviceId;
}

}  // namespace

hipError_t Runtime::hipMemAdvise_v2(const void* ptr, size_t size, hipMemoryAdvise advice,
                                    hipMemLocation location) {
  return hipMemAdvise(ptr, size, advice, ordinal_at(location));
}

hipError_t Runtime::hipMemPrefetchAsync_v2(const void* ptr, size_t size, hipMemLocation location,
                                           unsigned flags, hipStream_t stream) {
  require(flags == 0);
  return hipMemPrefetchAsync(ptr, size, ordinal_at(location), stream);
}
#endif

hipError_t Runtime::hipMemPrefetchAsync(const void* ptr, size_t size, int device,
                                        hipStream_t handle) {
  require(ptr != nullptr && size != 0);
  machine::Stream& given = stream_of(handle);
  Allocation* allocation = checked_range(ptr, size);
  require(is_location(device), hipErrorInvalidDevice);
  const bool to_host = device == hipCpuDeviceId;
  if (allocation == nullptr) {
    require(!releases::prefetch_refuses_pageable_memory.in(rocm()));
    require(to_host || the_machine().device(device).reaches_pageable_memory, hipErrorNotSupported);
  }
  memory().advice_for(allocation).change(address_of(ptr), size, [&](PageAdvice& pages) {
    pages.last_prefetch_location = device;
  });
  const bool on_targets_null_stream = !to_host && given.role == machine::Stream::Role::null;
  return submit(on_targets_null_stream ? timeline().null_stream(device) : given, {Prefetch{}});
}

hipError_t Runtime::hipMemRangeGetAttribute(void* data, size_t data_size,
                                            hipMemRangeAttribute attribute, const void* ptr,
                                            size_t size) {
  require(data != nullptr && data_size != 0 && ptr != nullptr && size != 0);
  const bool is_list = attribute == hipMemRangeAttributeAccessedBy;
  require(is_list ? data_size % sizeof(int) == 0 : data_size == sizeof(int));
  Allocation* allocation = allocation_at(ptr);
  require(allocation != nullptr
              ? size <= allocation->size_bytes() - allocation->offset_of(address_of(ptr))
              : memory().is_pageable({address_of(ptr), size}));
  // The driver keeps the others, and not for device memory or without managed memory
  // (rocdevice.cpp, GetSvmAttributes; AMD's hip-tests).
  require((attribute == hipMemRangeAttributeCoherencyMode && allocation != nullptr) ||
          (!is_device_memory(allocation) &&
           reported_attribute(the_machine().device(0).spec, "ManagedMemory") != 0));
  std::vector<int> values = answer(
      attribute, memory().advice_for(allocation).common_to(address_of(ptr), size), allocation);

  checked_access({address_of(data), data_size}, Use::write);
  const std::span out(static_cast<int*>(data), data_size / sizeof(int));
  std::ranges::fill(out, hipInvalidDeviceId);
  std::copy_n(values.begin(), std::min(values.size(), out.size()), out.begin());
  return hipSuccess;
}

hipError_t Runtime::hipMemRangeGetAttributes(void** data, size_t* data_sizes,
                                             hipMemRangeAttribute* attributes, size_t count,
                                             const void* ptr, size_t size) {
  require(data != nullptr && data_sizes != nullptr && attributes != nullptr && count != 0);
  const MemoryKind kind = known_allocation(ptr).kind;
  require(kind == MemoryKind::managed || kind == MemoryKind::pinned);
  for (size_t i = 0; i < count; ++i) {
    const hipError_t result =
        hipMemRangeGetAttribute(data[i], data_sizes[i], attributes[i], ptr, size);
    require(result == hipSuccess, result);
  }
  return hipSuccess;
}

// ROCm checks the arguments and does nothing.
hipError_t Runtime::hipStreamAttachMemAsync(hipStream_t handle, void* ptr, size_t size,
                                            unsigned flags) {
  require(ptr != nullptr);
  require((handle != nullptr && size != 0) ||
          releases::attach_takes_null_stream_and_size_0.in(rocm()));
  const machine::Stream& stream = stream_of(handle);
  require(flags == hipMemAttachGlobal || flags == hipMemAttachHost ||
          (flags == hipMemAttachSingle && handle != nullptr));
  if (const Allocation* allocation = allocation_at(ptr)) {
    require(is_device_memory(allocation) || size == 0 || size == allocation->size_bytes());
  } else {
    require(size != 0 && the_machine().device(stream.device).reaches_pageable_memory);
  }
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
