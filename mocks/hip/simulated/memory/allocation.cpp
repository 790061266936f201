// Allocating, registering and freeing.
// Evidence: clr 5.6.1 to 6.4.3, hip_memory.cpp.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "mocks/hip/simulated/devices/device_state.hpp"
#include "mocks/hip/simulated/memory/pointers.hpp"

namespace understudy::mocks::hip {
namespace {

constexpr size_t pitch_alignment_bytes = 256;
constexpr unsigned common_register_flags = 0xf;
constexpr unsigned register_uncached = 0x80000000;  // older headers lack it

// Older headers lack the last two.
enum DeviceMallocFlags : unsigned { plain, fine_grained, signal_memory, uncached, contiguous };

/// Where the program has registered a part of memory that HIP had pinned already.
struct PinnedTwice : std::set<Address> {};

hipError_t allocate(void** pointer, MemoryKind kind, size_t size_bytes, unsigned flags,
                    bool is_fine_grained) {
  require(pointer != nullptr);
  *pointer = nullptr;
  if (size_bytes == 0) return hipSuccess;
  require_usable(this_thread().device);
  Allocation* allocation = memory().allocate(kind, this_thread().device, size_bytes);
  if (allocation == nullptr) return hipErrorOutOfMemory;
  allocation->flags = flags;
  allocation->fine_grained = is_fine_grained;
  *pointer = pointer_to(allocation->base());
  return hipSuccess;
}

/// What ROCm serves with ihipMalloc: all but pitched, managed and pool memory.
hipError_t allocate_plain(void** pointer, MemoryKind kind, size_t size_bytes, unsigned flags,
                          bool is_fine_grained) {
  const hipError_t result = allocate(pointer, kind, size_bytes, flags, is_fine_grained);
  if (size_bytes != 0 && releases::allocation_activates_context.in(rocm())) {
    current_device().is_active = true;
  }
  return result;
}

hipError_t allocate_pitched(void** pointer, size_t* pitch, const hipExtent& extent) {
  require(pointer != nullptr && pitch != nullptr);
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0) {
    *pointer = nullptr;
    return hipSuccess;
  }
  require(extent.width <= SIZE_MAX - pitch_alignment_bytes);
  *pitch = round_up(extent.width, pitch_alignment_bytes);
  const auto rows = multiply_add(extent.height, extent.depth);
  const auto size_bytes = multiply_add(rows.value_or(SIZE_MAX), *pitch);
  const hipError_t result =
      allocate(pointer, MemoryKind::device, size_bytes.value_or(SIZE_MAX), 0, false);
  if (result == hipSuccess) allocation_at(*pointer)->shape = {*pitch, extent.height, extent.depth};
  return result;
}

const char* why_not_freeable(const Allocation& allocation) {
  if (allocation.state != Allocation::State::alive) return "has been freed already";
  if (allocation.kind == MemoryKind::registered) return "was registered, not allocated";
  if (allocation.owner == Allocation::Owner::module) return "is a variable of a module";
  if (allocation.owner == Allocation::Owner::runtime) return "was allocated by a kernel";
  if (allocation.owner == Allocation::Owner::object) return "belongs to an array or a texture";
  if (allocation.mapped) return "is in a reserved range, which hipMemAddressFree frees";
  if (allocation.opens > 0) return "belongs to another process";
  return nullptr;
}

void check_release(const Allocation& allocation) {
  the_machine().checker().lifetimes().check_release(allocation.write_of_all());
}

}  // namespace

// ROCm takes any pointer into an allocation, not only its start (6.3 rocdevice.cpp, svmFree).
Allocation& allocation_to_free(const void* pointer) {
  const Address address = address_of(pointer);
  Allocation* allocation = memory().find_near(address);
  if (allocation == nullptr) {
    throw ApiError{reject(hipErrorInvalidValue, Rule::bad_free,
                          "the pointer is not into any allocation that HIP made")};
  }
  const char* why_not =
      allocation->contains(address) ? why_not_freeable(*allocation) : "is past the end";
  if (why_not == nullptr) return *allocation;
  const bool freed = allocation->state != Allocation::State::alive;
  throw ApiError{reject(hipErrorInvalidValue, Rule::bad_free,
                        fmt::format("{} {}", allocation->name(address), why_not),
                        freed ? allocation->freed : allocation->created)};
}

hipError_t wait_and_free(Allocation& allocation) {
  const auto keep = allocation.shared_from_this();
  if (!the_machine().synchronize_device(allocation.device)) return wait_status(false);
  if (allocation.state != Allocation::State::alive) {
    return reject(hipErrorInvalidValue, Rule::bad_free,
                  allocation.name() + " was freed by another thread meanwhile", allocation.freed);
  }
  // Nothing keeps the program's own pages alive for work on another device.
  if (allocation.kind == MemoryKind::registered) check_release(allocation);
  memory().free(allocation);
  memory().trim_to_thresholds();
  return hipSuccess;
}

hipError_t Runtime::hipMalloc(void** ptr, size_t size) {
  return allocate_plain(ptr, MemoryKind::device, size, 0, false);
}

hipError_t Runtime::hipExtMallocWithFlags(void** ptr, size_t size, unsigned flags) {
  require(flags <= (releases::allocates_contiguous_memory.in(rocm()) ? contiguous : uncached));
  if (flags != signal_memory) {
    return allocate_plain(ptr, MemoryKind::device, size, flags,
                          flags == fine_grained || flags == uncached);
  }
  require(size == sizeof(std::uint64_t));
  return allocate_plain(ptr, MemoryKind::pinned, size, flags, true);
}

hipError_t Runtime::hipMallocPitch(void** ptr, size_t* pitch, size_t width, size_t height) {
  return allocate_pitched(ptr, pitch, {width, height, 1});
}

hipError_t Runtime::hipMemAllocPitch(hipDeviceptr_t* ptr, size_t* pitch, size_t width,
                                     size_t height, unsigned element_bytes) {
  require(width != 0 && height != 0);
  require(element_bytes == 4 || element_bytes == 8 || element_bytes == 16);
  return hipMallocPitch(ptr, pitch, width, height);
}

hipError_t Runtime::hipMalloc3D(hipPitchedPtr* pitched, hipExtent extent) {
  require(pitched != nullptr);
  size_t pitch = 0;
  const hipError_t result = allocate_pitched(&pitched->ptr, &pitch, extent);
  if (result == hipSuccess) *pitched = {pitched->ptr, pitch, extent.width, extent.height};
  return result;
}

hipError_t Runtime::hipHostMalloc(void** ptr, size_t size, unsigned flags) {
  require(ptr != nullptr);
  *ptr = nullptr;
  const bool coherent = (flags & hipHostMallocNonCoherent) == 0;
  require(coherent || (flags & hipHostMallocCoherent) == 0);
  if ((flags & hipHostMallocMapped) != 0) require_feature(this_thread().device, "CanMapHostMemory");
  return allocate_plain(ptr, MemoryKind::pinned, size, flags, coherent);
}

hipError_t Runtime::hipHostAlloc(void** ptr, size_t size, unsigned flags) {
  // Older releases take its flags for OpenCL's, and none of HIP's then asks for host memory.
  if (!releases::host_alloc_is_pinned.in(rocm())) return hipMalloc(ptr, size);
  require(flags <= (hipHostMallocPortable | hipHostMallocMapped | hipHostMallocWriteCombined));
  return hipHostMalloc(ptr, size, flags);
}

hipError_t Runtime::hipMallocHost(void** ptr, size_t size) { return hipHostMalloc(ptr, size, 0); }

hipError_t Runtime::hipMemAllocHost(void** ptr, size_t size) { return hipHostMalloc(ptr, size, 0); }

hipError_t Runtime::hipMallocManaged(void** ptr, size_t size, unsigned flags) {
  require(ptr != nullptr && size != 0);
  require(flags == hipMemAttachGlobal || flags == hipMemAttachHost);
  return allocate(ptr, MemoryKind::managed, size, 0, true);
}

hipError_t Runtime::hipFree(void* ptr) {
  if (ptr == nullptr) return hipSuccess;
  Allocation& allocation = allocation_to_free(ptr);
  if (!allocation.pool || releases::freeing_pool_memory_waits.in(rocm())) {
    return wait_and_free(allocation);
  }
  check_release(allocation);
  memory().free(allocation);
  memory().trim_to_thresholds();
  return hipSuccess;
}

hipError_t Runtime::hipFreeHost(void* ptr) { return hipFree(ptr); }

hipError_t Runtime::hipHostFree(void* ptr) {
  const Allocation* allocation = allocation_at(ptr);
  if (allocation != nullptr && allocation->kind == MemoryKind::registered &&
      !releases::refused_host_free_is_the_last_error.in(rocm())) {
    keep_last_error();
  }
  return hipFree(ptr);
}

hipError_t Runtime::hipHostRegister(void* ptr, size_t size, unsigned flags) {
  const unsigned known_flags =
      common_register_flags |
      (releases::registers_uncached_memory.in(rocm()) ? register_uncached : 0);
  require(ptr != nullptr && size != 0 && (flags & ~known_flags) == 0);
  require_feature(this_thread().device, "HostRegisterSupported");
  if ((flags & hipHostRegisterMapped) != 0)
    require_feature(this_thread().device, "CanMapHostMemory");
  const Region region{address_of(ptr), size};
  const bool refuses_overlap = releases::registration_refuses_overlap.in(rocm());
  if (const Allocation* known = allocation_at(ptr); known != nullptr && known->reservation) {
    // It is pinned already, or is not the host's to pin.
    require(!refuses_overlap, hipErrorHostMemoryAlreadyRegistered);
    require(!is_device_memory(known));
    // At its start ROCm keeps the allocation's own record, which unregistering would then free.
    if (region.start != known->base()) simulation().state<PinnedTwice>().insert(region.start);
    return hipSuccess;
  }
  require(memory().is_pageable(region));
  require(!refuses_overlap || !memory().overlaps_registration(region.start, size),
          hipErrorHostMemoryAlreadyRegistered);
  Allocation& registration = memory().register_range(this_thread().device, region.start, size);
  registration.flags = flags;
  registration.fine_grained = true;
  return hipSuccess;
}

hipError_t Runtime::hipHostUnregister(void* ptr) {
  require(ptr != nullptr);
  Allocation* allocation = allocation_at(ptr);
  if (allocation != nullptr && simulation().state<PinnedTwice>().erase(address_of(ptr)) != 0)
    return wait_status(the_machine().synchronize_device(allocation->device));
  if (allocation == nullptr || allocation->kind != MemoryKind::registered) {
    return reject(hipErrorHostMemoryNotRegistered, Rule::bad_free,
                  "the pointer is not into any range that is registered");
  }
  return wait_and_free(*allocation);
}

hipError_t Runtime::hipMemGetInfo(size_t* free, size_t* total) {
  require((free != nullptr && total != nullptr) || releases::memory_info_takes_null.in(rocm()));
  const machine::Device& device = current_device();
  const std::uint64_t capacity = device.spec.memory_bytes;
  if (free != nullptr)
    *free = capacity - std::min(capacity, memory().budgets().taken_bytes(device.index));
  if (total != nullptr) *total = capacity;
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
