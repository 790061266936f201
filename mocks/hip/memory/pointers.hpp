#pragma once

// From a program's pointer to the machine's memory.

#include "mocks/hip/call.hpp"
#include "mocks/machine/memory/memory.hpp"

namespace understudy::mocks::hip {

using machine::address_of;
using machine::Allocation;
using machine::MemoryKind;
using machine::pointer_to;

inline machine::Memory& memory() { return the_machine().memory(); }

/// Null for pageable memory, and for what was freed.
inline Allocation* allocation_at(const void* pointer) { return memory().find(address_of(pointer)); }

/// For a query, which is free to ask about any pointer.
inline Allocation& known_allocation(const void* pointer,
                                    hipError_t otherwise = hipErrorInvalidValue) {
  Allocation* allocation = allocation_at(pointer);
  require(allocation != nullptr, otherwise);
  return *allocation;
}

inline bool is_device_memory(const Allocation* allocation) {
  return allocation != nullptr && allocation->kind == MemoryKind::device;
}

enum class Use : bool { read, write };

/// Ends the call, with a finding, where the region is freed or out of bounds.
inline machine::Access checked(const machine::Region& region, Use use) {
  std::optional<machine::Access> access = memory().access(region, use == Use::write);
  require(access.has_value());
  return std::move(*access);
}

/// The allocation that a free may take. Otherwise it raises bad-free and ends the call.
Allocation& allocation_to_free(const void* pointer);

/// Waits for the streams of the device that owns it, as ROCm does, and frees it.
hipError_t wait_and_free(Allocation& allocation);

/// Raises use-after-free if work that is still pending needs it.
void report_pending_use(const Allocation& allocation);

}  // namespace understudy::mocks::hip
