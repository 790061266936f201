// Reserving addresses, creating memory, and mapping one to the other.
// Evidence: clr 6.3, hip_vm.cpp and rocdevice.cpp.

#include <fmt/format.h>

#include <bit>

#include "mocks/hip/simulated/devices/device_state.hpp"
#include "mocks/hip/simulated/memory/pointers.hpp"
#include "mocks/machine/memory/physical_memory.hpp"

namespace understudy::mocks::hip {
namespace {

using machine::MappedPart;
using machine::PhysicalMemory;
using MemoryHandle = hipMemGenericAllocationHandle_t;

constexpr std::uint64_t granule_bytes = 4096;

PhysicalMemory& physical_memory_of(MemoryHandle handle) {
  return object_of<PhysicalMemory>(handle, hipErrorInvalidValue);
}

int device_of(const hipMemLocation* location) {
  require(location != nullptr && location->type == hipMemLocationTypeDevice);
  return device_at(location->id, hipErrorInvalidValue).ordinal;
}

int device_of(const hipMemAllocationProp* properties) {
  require(properties != nullptr && properties->type == hipMemAllocationTypePinned);
  return device_of(&properties->location);
}

hipError_t hand_out(MemoryHandle* handle, int device, std::unique_ptr<machine::SharedFile> file,
                    const machine::Charge& charge, unsigned handle_types) {
  const auto made = the_machine().objects().create<PhysicalMemory>(device, Rule::leak_memory);
  made->file = std::move(file);
  made->charge = charge;
  made->handle_types = handle_types;
  *handle = handle_of<MemoryHandle>(*made);
  return hipSuccess;
}

void free_if_unused(PhysicalMemory& physical) {
  if (physical.references != 0 || physical.mappings != 0) return;
  memory().budgets().give_back(physical.charge);
  the_machine().objects().destroy(physical);
}

/// Ends the call unless all these bytes are in one.
Allocation& reserved_range(const void* pointer, std::uint64_t size_bytes) {
  require(pointer != nullptr && size_bytes != 0);
  Allocation* range = memory().find_near(address_of(pointer));
  require(range != nullptr && range->mapped);
  if (range->state != Allocation::State::alive) {
    throw ApiError{reject(hipErrorInvalidValue, Rule::use_after_free,
                          range->name() + " is no longer reserved", range->freed)};
  }
  require(range->contains(address_of(pointer)) &&
          size_bytes <= range->size_bytes() - range->offset_of(address_of(pointer)));
  return *range;
}

/// Ends the call unless they are exactly these bytes.
std::vector<MappedPart*> whole_parts(const Allocation& range, const void* pointer,
                                     std::uint64_t size_bytes) {
  std::vector<MappedPart*> parts;
  const Address end = address_of(pointer) + size_bytes;
  for (Address next = address_of(pointer); next < end; next = parts.back()->range.end) {
    MappedPart* part = parts.emplace_back(range.mapped_at(next));
    require(part != nullptr && part->range.start == next && part->range.end <= end);
  }
  return parts;
}

MappedPart& part_holding(const void* pointer) {
  MappedPart* part = known_allocation(pointer).mapped_at(address_of(pointer));
  require(part != nullptr);
  return *part;
}

}  // namespace

hipError_t Runtime::hipMemGetAllocationGranularity(size_t* size,
                                                   const hipMemAllocationProp* properties,
                                                   hipMemAllocationGranularity_flags kind) {
  device_of(properties);
  require(size != nullptr && static_cast<unsigned>(kind) <= hipMemAllocationGranularityRecommended);
  *size = granule_bytes;
  return hipSuccess;
}

// The address that the program asks for is only a hint.
hipError_t Runtime::hipMemAddressReserve(void** ptr, size_t size, size_t alignment, void* /*hint*/,
                                         unsigned long long flags) {
  require(ptr != nullptr && flags == 0);
  require_feature(this_thread().device, "VirtualMemoryManagementSupported");
  require(size != 0 && size % granule_bytes == 0 && std::popcount(alignment) <= 1,
          hipErrorOutOfMemory);
  const Allocation* range =
      memory().reserve(this_thread().device, size, std::max(alignment, granule_bytes));
  *ptr = range != nullptr ? pointer_to(range->base()) : nullptr;
  return range != nullptr ? hipSuccess : hipErrorOutOfMemory;
}

hipError_t Runtime::hipMemAddressFree(void* ptr, size_t size) {
  require(ptr != nullptr && size != 0);
  Allocation* range = memory().find_near(address_of(ptr));
  if (range == nullptr || !range->mapped || range->base() != address_of(ptr) ||
      range->state != Allocation::State::alive) {
    return reject(hipErrorInvalidValue, Rule::bad_free,
                  "the pointer is not the start of a range that is reserved",
                  range != nullptr ? range->freed : findings::CallSite{});
  }
  // ROCm leaves such a range as it is, and reports no error.
  if (!range->mapped->empty()) {
    the_machine().leaks().forget(range->id);
    return reject(hipSuccess, Rule::leak_memory,
                  range->name(range->mapped->begin()->second.range.start) +
                      " is still mapped, so its memory is never freed",
                  range->created);
  }
  memory().free(*range);
  return hipSuccess;
}

hipError_t Runtime::hipMemCreate(MemoryHandle* handle, size_t size,
                                 const hipMemAllocationProp* properties, unsigned long long flags) {
  const machine::Device& device = the_machine().device(device_of(properties));
  require(handle != nullptr && size != 0 && flags == 0);
  require_feature(device.ordinal, "VirtualMemoryManagementSupported");
  const unsigned types = properties->requestedHandleType;
  require(types <= hipMemHandleTypePosixFileDescriptor, hipErrorNotSupported);
  require(size <= device.spec.memory_bytes, hipErrorOutOfMemory);
  require(size % granule_bytes == 0);
  auto file = machine::SharedFile::create(size);
  const auto charge =
      file ? memory().budgets().take(device.index, size, device.spec.memory_bytes) : std::nullopt;
  if (!charge) return hipErrorOutOfMemory;
  return hand_out(handle, device.ordinal, std::move(file), *charge, types);
}

hipError_t Runtime::hipMemRelease(MemoryHandle handle) {
  PhysicalMemory& physical = physical_memory_of(handle);
  if (physical.references == 0) {
    return reject(hipErrorInvalidValue, Rule::bad_free,
                  simulation().name_of(physical.handle) + " has been released already",
                  physical.created);
  }
  --physical.references;
  // Whether hipMemRetainAllocationHandle counts differs between releases, so one release will do.
  the_machine().leaks().forget(physical.handle);
  free_if_unused(physical);
  return hipSuccess;
}

hipError_t Runtime::hipMemRetainAllocationHandle(MemoryHandle* handle, void* ptr) {
  require(handle != nullptr);
  PhysicalMemory& physical = *part_holding(ptr).memory;
  ++physical.references;
  *handle = handle_of<MemoryHandle>(physical);
  return hipSuccess;
}

hipError_t Runtime::hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp* properties,
                                                            MemoryHandle handle) {
  require(properties != nullptr);
  const PhysicalMemory& physical = physical_memory_of(handle);
  *properties = {};
  properties->type = hipMemAllocationTypePinned;
  properties->requestedHandleType = static_cast<hipMemAllocationHandleType>(physical.handle_types);
  properties->location = {hipMemLocationTypeDevice, physical.device};
  return hipSuccess;
}

hipError_t Runtime::hipMemMap(void* ptr, size_t size, size_t offset, MemoryHandle handle,
                              unsigned long long flags) {
  require(offset == 0 && flags == 0);
  PhysicalMemory& physical = physical_memory_of(handle);
  Allocation& range = reserved_range(ptr, size);
  const Range part{address_of(ptr), address_of(ptr) + size};
  require(size <= physical.file->size_bytes() && (part.start | size) % granule_bytes == 0);
  const auto next = range.mapped->upper_bound(part.start);
  require(next == range.mapped->end() || !next->second.range.overlaps(part));
  if (!machine::Memory::map(range, part, physical)) return hipErrorOutOfMemory;
  return wait_status(scheduler().wait(timeline().work_of(timeline().null_stream(physical.device))));
}

// It waits only for the null stream and the blocking ones.
hipError_t Runtime::hipMemUnmap(void* ptr, size_t size) {
  const int device = whole_parts(reserved_range(ptr, size), ptr, size)[0]->memory->device;
  const hipError_t waited =
      wait_status(scheduler().wait(timeline().work_of(timeline().null_stream(device))));
  Allocation& range = reserved_range(ptr, size);
  for (const MappedPart* part : whole_parts(range, ptr, size))
    free_if_unused(*memory().unmap(range, *part));
  return waited;
}

hipError_t Runtime::hipMemSetAccess(void* ptr, size_t size, const hipMemAccessDesc* grants,
                                    size_t count) {
  require(grants != nullptr && count != 0);
  const std::vector<MappedPart*> parts = whole_parts(reserved_range(ptr, size), ptr, size);
  for (const hipMemAccessDesc& grant : checked_array(grants, count)) {
    const int device = device_of(&grant.location);
    require(grant.flags == hipMemAccessFlagsProtNone || grant.flags == hipMemAccessFlagsProtRead ||
            grant.flags == hipMemAccessFlagsProtReadWrite);
    for (MappedPart* part : parts) {
      require(device == part->memory->device ||
              the_machine().link(device, part->memory->device) != nullptr);
      part->rights[device] = grant.flags;
    }
  }
  return hipSuccess;
}

hipError_t Runtime::hipMemGetAccess(unsigned long long* flags, const hipMemLocation* location,
                                    void* ptr) {
  require(flags != nullptr);
  *flags = part_holding(ptr).rights_of(device_of(location));
  return hipSuccess;
}

hipError_t Runtime::hipMemExportToShareableHandle(void* descriptor, MemoryHandle handle,
                                                  hipMemAllocationHandleType type,
                                                  unsigned long long flags) {
  PhysicalMemory& physical = physical_memory_of(handle);
  require(descriptor != nullptr && flags == 0 && type != hipMemHandleTypeNone &&
          physical.handle_types == type);
  memory().budgets().share(physical.charge, physical.file->inode());
  require((*static_cast<int*>(descriptor) = physical.file->new_descriptor()) >= 0);
  return hipSuccess;
}

// ROCm 6.3 takes the address of the descriptor, and CUDA its value. No address is that small.
hipError_t Runtime::hipMemImportFromShareableHandle(MemoryHandle* handle, void* descriptor,
                                                    hipMemAllocationHandleType type) {
  require(handle != nullptr && descriptor != nullptr &&
          type == hipMemHandleTypePosixFileDescriptor);
  const bool is_address = memory().is_pageable({address_of(descriptor), sizeof(int)});
  auto file = machine::SharedFile::open(is_address ? *static_cast<int*>(descriptor)
                                                   : static_cast<int>(address_of(descriptor)));
  require(file != nullptr);
  const machine::Charge charge = memory().budgets().join(file->inode());
  return hand_out(handle, this_thread().device, std::move(file), charge, hipMemHandleTypeNone);
}

// ROCm itself does not implement it.
hipError_t Runtime::hipMemMapArrayAsync(hipArrayMapInfo* list, unsigned count,
                                        hipStream_t /*stream*/) {
  require(list != nullptr && count != 0);
  return hipErrorNotSupported;
}

}  // namespace understudy::mocks::hip
