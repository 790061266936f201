#pragma once

// Every allocation of the machine, by address.

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mocks/machine/device.hpp"
#include "mocks/machine/memory/address_index.hpp"
#include "mocks/machine/memory/allocation.hpp"
#include "mocks/machine/memory/host_faults.hpp"
#include "mocks/machine/streams/work.hpp"

namespace understudy::mocks::machine {

class Memory {
 public:
  explicit Memory(std::span<Device> devices);

  /// The size is not 0. Null where memory ran out. One that the program owns can leak.
  Allocation* allocate(MemoryKind kind, int device, std::uint64_t size_bytes,
                       Allocation::Owner owner = Allocation::Owner::program);
  /// Makes the program's own memory known. As in ROCm, an earlier range with this start stays.
  Allocation& register_range(int device, Address start, std::uint64_t size_bytes);

  /// Ends the program's use of it, and returns its bytes to the device's account.
  void begin_free(Allocation& allocation);
  /// Ends all use of it. Its address is not given out again for a long while.
  void free(Allocation& allocation);

  /// The live allocation that holds this byte, or null.
  [[nodiscard]] Allocation* find(Address address) const {
    Allocation* near = find_near(address);
    const bool found =
        near != nullptr && near->state == Allocation::State::alive && near->contains(address);
    return found ? near : nullptr;
  }
  /// The same, but also one that was freed lately, and for an address just past the end.
  [[nodiscard]] Allocation* find_near(Address address) const { return index_.find(address); }
  [[nodiscard]] bool overlaps_registration(Address start, std::uint64_t size_bytes) const;
  /// Whether this is all the program's own memory, and mapped.
  [[nodiscard]] bool is_pageable(const Region& region) const;

  /// Unset, with a finding, for a region that is freed, runs past its allocation or is no memory.
  /// A kernel's access is reported at its launch.
  [[nodiscard]] std::optional<Access> access(const Region& region, bool writes,
                                             const Operation* kernel = nullptr) const;
  /// For a region at an offset from the pointer that the program gave, which says whose it is.
  [[nodiscard]] std::optional<Access> access_from(Address pointer, const Region& region,
                                                  bool writes,
                                                  const Operation* kernel = nullptr) const;

  /// Oldest first.
  [[nodiscard]] std::vector<std::shared_ptr<Allocation>> alive() const;
  /// Unset unless the address is device memory that the host cannot reach.
  [[nodiscard]] std::optional<HostFault> explain_fault(Address address) const;

  Advice& advice_for(Allocation* allocation);

 private:
  std::uint64_t* account_of(const Allocation& allocation);
  Allocation& add(std::shared_ptr<Allocation> allocation);
  void quarantine(const Allocation& allocation);
  [[nodiscard]] bool in_an_arena(Address address) const;

  std::span<Device> devices_;
  Arena host_arena_{true};
  std::deque<Arena> device_arenas_;
  std::uint64_t host_used_bytes_ = 0;
  std::uint32_t last_id_ = 0;
  Allocation::List in_use_;  // oldest first
  Allocation::List quarantine_;
  AddressIndex index_;  // of both
  std::uint64_t quarantined_bytes_ = 0;
  Advice pageable_advice_;
};

}  // namespace understudy::mocks::machine
