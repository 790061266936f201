#pragma once

// Every allocation of the machine, by address.

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "mocks/checker/checker.hpp"
#include "mocks/machine/host/pageable.hpp"
#include "mocks/machine/memory/address_index.hpp"
#include "mocks/machine/memory/allocation.hpp"

namespace understudy::mocks::machine {

struct Stream;

/// Why an access may not be made.
struct Refusal {
  findings::Rule rule;
  std::string text;  // "writes 4 bytes at buffer#1+64, but buffer#1 has only 64 bytes"
  findings::CallSite origin;
};

class Memory {
 public:
  Memory(const machine_file::MachineSpec& spec, std::span<Device> devices,
         checker::Checker& checker, const RunFile& run);
  ~Memory();

  /// The size is not 0. Null where memory ran out. One that the program owns can leak.
  Allocation* allocate(MemoryKind kind, int ordinal, std::uint64_t size_bytes,
                       Allocation::Owner owner = Allocation::Owner::program);
  /// For a module or the runtime: never a leak, and not the program's to free. It starts with
  /// `initial`, and is zero after that.
  Allocation* allocate_zeroed(MemoryKind kind, int ordinal, std::uint64_t size_bytes,
                              Allocation::Owner owner, std::span<const std::byte> initial = {});
  /// Makes the program's own memory known. As in ROCm, an earlier range with this start stays.
  Allocation& register_range(int device, Address start, std::uint64_t size_bytes);

  /// Ends the program's use of it, and returns its bytes to its pool or to the device's budget.
  void begin_free(Allocation& allocation);
  /// Ends all use of it. Its address is not given out again for a long while.
  void free(Allocation& allocation);

  // pools.cpp
  /// A block that the stream can safely use again, or else a new one. Null where memory ran out.
  Allocation* allocate_from(Pool& pool, std::uint64_t size_bytes, const Stream& stream);
  /// A block that starts out freed. Each launch of its graph revives it.
  Allocation* allocate_for_graph(Pool& pool, std::uint64_t size_bytes);
  void revive(Allocation& allocation, std::uint64_t size_bytes);
  /// Begins the free. The command, which has to be submitted, finishes it.
  Command free_on_stream(Allocation& allocation);
  /// What the commands do.
  void finish_allocation(const Access& whole);
  void finish_free(const Access& whole);
  /// Gives a block that was freed back to the device, unless a graph holds it.
  void release_block(Allocation& allocation);
  void trim(Pool& pool, std::uint64_t kept_bytes,
            const std::function<bool(const Block&)>& is_busy = {});
  void close(Pool& pool);
  /// What a wait does to each pool.
  void trim_to_thresholds();

  // reserved_ranges.cpp
  /// The alignment is a power of two. Null where there are no addresses left.
  Allocation* reserve(int ordinal, std::uint64_t size_bytes, std::uint64_t alignment_bytes);
  /// The part is of whole pages, and has nothing mapped to it. False on failure.
  static bool map(Allocation& range, const Range& part, PhysicalMemory& memory);
  std::shared_ptr<PhysicalMemory> unmap(Allocation& range, const MappedPart& mapped);

  /// The live allocation that holds this byte, or null.
  [[nodiscard]] Allocation* find(Address address) const {
    Allocation* near = find_near(address);
    const bool found = near != nullptr && near->state == Allocation::State::alive &&
                       near->contains(address) &&
                       (!near->mapped || near->mapped_at(address) != nullptr);
    return found ? near : nullptr;
  }
  /// The same, but also one that was freed lately, and for an address just past the end.
  [[nodiscard]] Allocation* find_near(Address address) const { return index_.find(address); }
  [[nodiscard]] bool overlaps_registration(Address start, std::uint64_t size_bytes) const;
  /// Whether this is all the program's own memory, and mapped.
  [[nodiscard]] bool is_pageable(const Region& region) const;

  /// For a region that is freed, runs past its allocation or is no memory. `pointer`, which the
  /// program gave, says whose it is. Unlike a copy, a kernel also needs the right to touch it.
  [[nodiscard]] std::optional<Refusal> refusal_of(Address pointer, const Region& region,
                                                  bool writes,
                                                  const Device* kernels_device = nullptr) const;
  /// For one that is not refused.
  [[nodiscard]] Access granted(Address pointer, const Region& region, bool writes) const;
  /// Both, for a copy or a fill. Unset, with a finding, for one that is refused.
  [[nodiscard]] std::optional<Access> access(Address pointer, const Region& region,
                                             bool writes) const;
  /// These two are for an access that was just granted. The first is null for pageable memory.
  [[nodiscard]] Allocation* allocation_of(const Access& access) const {
    return access.is_pageable() ? nullptr : find_near(access.allocation_start);
  }
  [[nodiscard]] MemoryView view_of(const Access& access) const;

  /// Oldest first.
  [[nodiscard]] std::vector<std::shared_ptr<Allocation>> alive() const;
  /// Raises a finding if the address is memory that was freed, or that the CPU cannot reach. True
  /// if the CPU may go on.
  bool report_fault(Address address) const;

  [[nodiscard]] Device& device(int ordinal) const { return devices_[ordinal]; }
  Budgets& budgets() { return budgets_; }
  Advice& advice_for(Allocation* allocation);

  bool tracks_contents = false;  // for the `uninitialized` rule
  /// While this is not 0, commands may name memory that a graph has yet to allocate.
  int graphs_being_described = 0;

 private:
  static constexpr std::uint64_t largest_allocation_bytes = std::uint64_t{1} << 46;

  [[nodiscard]] Allocation* reusable_block(const Pool& pool, std::uint64_t size_bytes,
                                           const Stream& stream) const;
  void return_to_pool(Allocation& allocation);
  static std::optional<Refusal> lack_of_mapping(const Allocation& range, const Region& region,
                                                bool writes, const Device* user);
  Allocation& add(MemoryKind kind, int device, Allocation::Owner owner, Mapping mapping,
                  const std::shared_ptr<Reservation>& reservation,
                  std::shared_ptr<Reservation> second_range = nullptr);
  [[nodiscard]] std::optional<Refusal> lack_of_rights(const Device& user, Address pointer,
                                                      const Allocation* memory) const;
  void quarantine(const Allocation& allocation);

  const machine_file::MachineSpec& spec_;
  std::span<Device> devices_;
  checker::Checker& checker_;
  Arena host_pages_{true};
  Arena device_pages_{true};
  std::deque<Arena> unreachable_addresses_;  // by device, for memory that the CPU cannot reach
  Budgets budgets_;
  mutable host::PageableBounds pageable_bounds_;
  AllocationId last_id_ = 0;
  Allocation::List in_use_;  // oldest first
  Allocation::List quarantine_;
  AddressIndex index_;  // of both
  std::uint64_t quarantined_bytes_ = 0;
  std::set<std::shared_ptr<Pool>> keeping_pools_;
  Advice pageable_advice_;
};

}  // namespace understudy::mocks::machine
