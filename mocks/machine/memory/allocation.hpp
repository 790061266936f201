#pragma once

// Memory is three things: a reserved range of addresses, the backing that holds the bytes, and a
// mapping between the two. Each way of getting memory is a way of combining them.

#include <algorithm>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/runtime/call_site.hpp"
#include "mocks/commands/access.hpp"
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

/// A range of memory that the runtime knows.
struct Allocation : std::enable_shared_from_this<Allocation> {
  enum class Owner : std::uint8_t { program, module, runtime, other_process };
  /// `freeing`: a free is waiting on a stream, so only work that came before it may use the memory.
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
  /// The variable of a module that holds this byte, or else all of it.
  [[nodiscard]] Range part_at(Address address) const {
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
  std::vector<Range> variables;  // in order
  std::shared_ptr<Pool> pool;
  std::unique_ptr<Advice> advice;
  List::iterator place;  // in the list of Memory's that keeps it
  findings::CallSite created;
  findings::CallSite freed;
};

}  // namespace understudy::mocks::machine
