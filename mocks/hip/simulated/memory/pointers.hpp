#pragma once

// From a program's pointer to the machine's memory.

#include <span>

#include "mocks/hip/simulated/call.hpp"

namespace understudy::mocks::hip {

using machine::Allocation;

inline machine::Memory& memory() { return the_machine().memory(); }

/// Null for pageable memory, and for what was freed.
inline Allocation* allocation_at(const void* pointer) {
  Allocation* found = memory().find(address_of(pointer));
  return found != nullptr && found->owner == Allocation::Owner::object ? nullptr : found;
}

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
inline Access checked_access(const Region& region, Use use) {
  std::optional<Access> access = memory().access(region.start, region, use == Use::write);
  require(access.has_value());
  return *access;
}

/// The same for the program's array of `count` arguments.
template <class T>
std::span<T> checked_array(T* first, std::uint64_t count) {
  if (count == 0) return {};
  require(first != nullptr);
  checked_access({address_of(first), multiply_add(count, sizeof(T)).value_or(UINT64_MAX)},
                 Use::read);
  return {first, count};
}

/// The allocation that a free may take. Otherwise it raises bad-free and ends the call.
Allocation& allocation_to_free(const void* pointer);

/// Waits for the streams of the device that owns it, as ROCm does, and frees it.
hipError_t wait_and_free(Allocation& allocation);

}  // namespace understudy::mocks::hip
