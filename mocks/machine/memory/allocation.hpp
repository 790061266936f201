#pragma once

// Memory is three things: a reserved range of addresses, the backing that holds the bytes, and a
// mapping between the two. Each way of getting memory is a way of combining them.

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/runtime/call_site.hpp"
#include "mocks/commands/command.hpp"
#include "mocks/machine/device.hpp"
#include "mocks/machine/memory/advice.hpp"
#include "mocks/machine/memory/backing.hpp"

namespace understudy::mocks::machine {

struct Mapping {
  Address start = 0;
  std::uint64_t size_bytes = 0;
  std::shared_ptr<Backing> backing;  // null once it is unmapped
  bool host_access = true;
  const PeerAccess* peer_access = nullptr;  // null: every device has it
};

struct Allocation;
struct PhysicalMemory;

/// A part of a range that the program has reserved, and has mapped memory to.
struct MappedPart {
  enum Rights : unsigned { reads = 1, reads_and_writes = 3 };

  [[nodiscard]] unsigned rights_of(int device) const {
    return rights.contains(device) ? rights.at(device) : 0;
  }

  Range range;
  std::shared_ptr<PhysicalMemory> memory;
  PeerAccess rights;  // even its own device needs them
};

/// What a pool knows of an allocation, which it can give out many times.
struct Block {
  using Kept = std::multimap<std::uint64_t, Allocation*>;  // by size

  std::uint64_t size_bytes = 0;
  std::optional<Kept::iterator> place;  // while its pool keeps it
  Position freed_at;
  Handle freed_on = 0;  // the stream
  int pending_frees = 0;
  int graph_nodes = 0;  // that allocate it; its address stays theirs
  bool outlives_free = false;
  bool is_released = false;  // in the work that has run so far, a free came last
};

/// A range of memory that the runtime knows.
struct Allocation : std::enable_shared_from_this<Allocation> {
  enum class Owner : std::uint8_t { program, module, runtime, other_process, object };
  /// `freeing`: a free is waiting on a stream, so only work that came before it may use the memory.
  /// A block stays so while its pool keeps it.
  enum class State : std::uint8_t { alive, freeing, dead };
  /// What a pitched allocation was asked to hold.
  struct Shape {
    std::uint64_t pitch_bytes;
    std::uint64_t rows;
    std::uint64_t slices;
  };
  using List = std::list<std::shared_ptr<Allocation>, Pooled<std::shared_ptr<Allocation>>>;

  [[nodiscard]] Address base() const { return mapping.start; }
  [[nodiscard]] std::uint64_t size_bytes() const { return mapping.size_bytes; }
  [[nodiscard]] std::uint64_t reserved_bytes() const {
    return reservation ? reservation->size_bytes : size_bytes();
  }
  [[nodiscard]] bool is_second_address(Address address) const {
    return second_range && address - second_range->start < second_range->size_bytes;
  }
  /// It lies as far into its page as the host's address does.
  [[nodiscard]] Address second_base() const { return second_range->start + base() % page_bytes(); }
  /// Of an address in either of its ranges.
  [[nodiscard]] std::uint64_t offset_of(Address address) const {
    return address - (is_second_address(address) ? second_base() : base());
  }
  [[nodiscard]] bool contains(Address address) const { return offset_of(address) < size_bytes(); }
  /// Under which that device's kernels reach its first byte.
  [[nodiscard]] Address base_on(const Device& user) const {
    return second_range && !user.takes_registered_host_address ? second_base() : base();
  }
  /// Null where nothing is mapped, and for all but a reserved range.
  [[nodiscard]] MappedPart* mapped_at(Address address) const {
    if (!mapped) return nullptr;
    const auto part = mapped->upper_bound(address);
    return part != mapped->end() && part->second.range.start <= address ? &part->second : nullptr;
  }
  /// The offsets around this byte that the device may use in the same way, and if it may write.
  [[nodiscard]] std::pair<Range, bool> reach_at(Address address, int user) const;
  /// The variable of a module or the mapped part that holds this byte, or else all of it.
  [[nodiscard]] Range part_at(Address address) const {
    if (const MappedPart* part = mapped_at(address)) return part->range;
    const auto next = std::ranges::upper_bound(variables, address, {}, &Range::end);
    return next != variables.end() && next->start <= address ? *next
                                                             : Range{base(), base() + size_bytes()};
  }
  [[nodiscard]] bool is_programs() const {
    return owner == Owner::program || owner == Owner::other_process;
  }
  [[nodiscard]] Access write_of_all() const { return {id, base(), {base(), size_bytes()}, true}; }
  [[nodiscard]] std::string name(Address address) const {
    return buffer_name(id, offset_of(address));
  }
  [[nodiscard]] std::string name() const { return buffer_name(id); }

  AllocationId id = 0;
  int device = 0;
  unsigned flags = 0;  // as the program gave them
  MemoryKind kind = MemoryKind::device;
  Owner owner = Owner::program;
  State state = State::alive;
  bool fine_grained = false;
  Mapping mapping;
  std::shared_ptr<Reservation> reservation;   // null where the addresses are the program's own
  std::shared_ptr<Reservation> second_range;  // the devices' addresses of registered memory

  bool holds_locks = false;  // the C library has been seen to use some of it as one
  bool synchronous_operations = false;
  int opens = 0;  // of another process's memory
  std::optional<Shape> shape;
  std::vector<Range> variables;                           // in order
  std::unique_ptr<std::map<Address, MappedPart>> mapped;  // of a reserved range, by their ends
  std::shared_ptr<Pool> pool;
  Block block;
  std::unique_ptr<Advice> advice;
  List::iterator place;  // in the list of Memory's that keeps it
  findings::CallSite created;
  findings::CallSite freed;
};

}  // namespace understudy::mocks::machine
