// What a program can ask about a pointer.
// Evidence: clr 5.6.1 to 6.4.3, hip_memory.cpp.

#include "mocks/hip/simulated/memory/pointers.hpp"

#include <cstring>

#include "mocks/hip/simulated/devices/device_state.hpp"
#include "mocks/hip/simulated/images/array.hpp"

namespace understudy::mocks::hip {
namespace {

#if HIP_VERSION >= 50700000
constexpr hipMemoryType managed_type = hipMemoryTypeManaged;
#else
constexpr int managed_type = 4;  // older headers lack it
#endif

/// The program's variable may have any alignment.
template <class T>
void store(void* data, T value) {
  std::memcpy(data, &value, sizeof value);
}

hipMemoryType host_or_device(const Allocation& allocation) {
  return is_device_memory(&allocation) ? hipMemoryTypeDevice : hipMemoryTypeHost;
}

void* host_address(const Allocation& allocation, const void* pointer) {
  return pointer_to(allocation.base() + allocation.offset_of(address_of(pointer)));
}

void* device_address(const Allocation& allocation, const void* pointer, int ordinal) {
  return pointer_to(allocation.base_on(the_machine().device(ordinal)) +
                    allocation.offset_of(address_of(pointer)));
}

// ROCm's widths, which are narrower than CUDA's: a wider store would smash the caller's stack.
hipError_t get_attribute(void* data, hipPointer_attribute attribute, void* pointer) {
  const Allocation* known = allocation_at(pointer);
  const auto answer = [&]<class T>(T for_unknown, auto of) {
    store(data, known != nullptr ? static_cast<T>(of(*known)) : for_unknown);
    return known != nullptr ? hipSuccess : hipErrorInvalidValue;
  };
  void* const null = nullptr;
  using A = const Allocation&;
  switch (attribute) {
    case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE:
      if (!is_array(pointer)) return answer(0U, host_or_device);
      store(data, unsigned{hipMemoryTypeArray});
      return hipSuccess;
    case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
      if (is_device_memory(known)) known = nullptr;
      return answer(null, [&](A it) { return host_address(it, pointer); });
    case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return answer(null, [&](A it) { return device_address(it, pointer, this_thread().device); });
    case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS:
      if (releases::sync_memops_reads_back.in(rocm())) {
        return answer(false, [](A it) { return it.synchronous_operations; });
      }
      store(data, true);
      return hipSuccess;
    case HIP_POINTER_ATTRIBUTE_BUFFER_ID:
      return answer(0U, [](A it) { return it.id; });
    case HIP_POINTER_ATTRIBUTE_IS_MANAGED:
      return answer(false, [](A it) { return it.kind == MemoryKind::managed; });
    case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return answer(hipInvalidDeviceId, [](A it) { return it.device; });
    case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return answer(null, [&](A it) {
        return pointer_to(it.mapped ? it.part_at(address_of(pointer)).start : it.base());
      });
    case HIP_POINTER_ATTRIBUTE_RANGE_SIZE:
      return answer(0U, [](A it) { return it.size_bytes(); });
    case HIP_POINTER_ATTRIBUTE_MAPPED:
      return answer(false, [](A) { return true; });
    case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      store(data, known != nullptr ? known->flags : 0U);
      return hipSuccess;
    case HIP_POINTER_ATTRIBUTE_CONTEXT:
      if (!releases::pointer_has_a_context.in(rocm())) return hipErrorNotSupported;
      if (!is_device_memory(known)) return hipErrorInvalidValue;
      store(data, static_cast<void*>(context_of(known->device)));
      return hipSuccess;
    case HIP_POINTER_ATTRIBUTE_P2P_TOKENS:
    case HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE:
    case HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
    case HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return hipErrorNotSupported;  // ROCm's own answer
  }
  return hipErrorInvalidValue;
}

}  // namespace

hipError_t Runtime::hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* ptr) {
  if (attributes == nullptr) return hipErrorInvalidValue;
  if (ptr == nullptr && !releases::null_pointer_is_unregistered.in(rocm())) {
    return hipErrorInvalidValue;
  }
  *attributes = {};
  const Allocation* allocation = allocation_at(ptr);
  if (allocation == nullptr) {
    if (!releases::pageable_pointer_is_unregistered.in(rocm())) return hipErrorInvalidValue;
    attributes->device = hipInvalidDeviceId;
    return hipSuccess;
  }
  const bool managed = allocation->kind == MemoryKind::managed;
  const bool says_managed = managed && releases::managed_memory_has_own_type.in(rocm());
  // The type comes first, under a name that depends on the headers.
  store(attributes, says_managed ? int{managed_type} : int{host_or_device(*allocation)});
  attributes->device = allocation->device;
  attributes->devicePointer = device_address(*allocation, ptr, allocation->device);
  attributes->hostPointer = is_device_memory(allocation) ? nullptr : host_address(*allocation, ptr);
  attributes->isManaged = managed ? 1 : 0;
  attributes->allocationFlags = allocation->flags;
  return hipSuccess;
}

hipError_t Runtime::hipPointerGetAttribute(void* data, hipPointer_attribute attribute,
                                           hipDeviceptr_t ptr) {
  require(data != nullptr && ptr != nullptr);
  return get_attribute(data, attribute, ptr);
}

hipError_t Runtime::hipDrvPointerGetAttributes(unsigned count, hipPointer_attribute* attributes,
                                               void** data, hipDeviceptr_t ptr) {
  require(count != 0 && attributes != nullptr && data != nullptr && ptr != nullptr);
  for (unsigned i = 0; i < count; ++i) {
    require(data[i] != nullptr);
    (void)get_attribute(data[i], attributes[i], ptr);  // one that fails leaves its default
  }
  return hipSuccess;
}

#ifdef UNDERSTUDY_HIP_HAS_hipPointerSetAttribute
hipError_t Runtime::hipPointerSetAttribute(const void* value, hipPointer_attribute attribute,
                                           hipDeviceptr_t ptr) {
  require(ptr != nullptr && value != nullptr && attribute == HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS);
  const unsigned enable = *static_cast<const unsigned*>(value);
  require(enable <= 1 || !releases::sync_memops_reads_back.in(rocm()));
  known_allocation(ptr, hipErrorInvalidDevicePointer).synchronous_operations = enable != 0;
  return hipSuccess;
}
#endif

hipError_t Runtime::hipMemGetAddressRange(hipDeviceptr_t* base, size_t* size, hipDeviceptr_t ptr) {
  const Allocation& allocation = known_allocation(
      ptr, releases::unknown_range_is_not_found.in(rocm()) ? hipErrorNotFound
                                                           : hipErrorInvalidDevicePointer);
  // ROCm would crash on a null one.
  require(base != nullptr && size != nullptr);
  const Range own = allocation.part_at(address_of(ptr));
  // It gives the address of memory that it allocated itself, and so none for registered memory.
  *base = allocation.kind == MemoryKind::registered ? nullptr : pointer_to(own.start);
  *size = own.end - own.start;
  return hipSuccess;
}

hipError_t Runtime::hipMemPtrGetInfo(void* ptr, size_t* size) {
  require(size != nullptr);
  *size = known_allocation(ptr).size_bytes();
  return hipSuccess;
}

hipError_t Runtime::hipHostGetDevicePointer(void** device_pointer, void* ptr, unsigned flags) {
  require(device_pointer != nullptr);
  require(flags == 0 || !releases::device_pointer_checks_flags.in(rocm()));
  const Allocation& allocation = known_allocation(ptr);
  if (!is_device_memory(&allocation)) require_feature(this_thread().device, "CanMapHostMemory");
  *device_pointer = device_address(allocation, ptr, this_thread().device);
  return hipSuccess;
}

hipError_t Runtime::hipHostGetFlags(unsigned* flags, void* ptr) {
  require(flags != nullptr);
  const Allocation& allocation = known_allocation(ptr);
  require(allocation.kind == MemoryKind::pinned || allocation.kind == MemoryKind::managed);
  *flags = allocation.flags;
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
