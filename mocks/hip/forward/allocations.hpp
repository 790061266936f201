#pragma once

// The memory that the program got from the real runtime. Any other address may be anything, such as
// mapped virtual memory or a module's variable, and so is never a finding.

#include <deque>
#include <map>
#include <optional>

#include "mocks/checker/checker.hpp"

namespace understudy::mocks::hip::forward {

struct Allocation {
  [[nodiscard]] std::string name(Address address) const { return buffer_name(id, address - start); }
  [[nodiscard]] Access write_of_all() const { return {id, start, {start, size_bytes}, true}; }

  Address start;
  std::uint64_t size_bytes;
  MemoryKind kind;
  int device;
  int opens = 0;  // of another process's memory
  AllocationId id = 0;
  bool is_alive = true;
  findings::CallSite created;
  findings::CallSite freed;
};

class Allocations {
 public:
  explicit Allocations(checker::Checker& checker) : checker_(checker) {}

  /// Dead or alive.
  Allocation* find(Address address);
  Allocation* find_alive(Address address);

  /// It takes the place of whatever we knew at its addresses.
  Allocation& add(Allocation allocation);
  /// `id` is what was there before the call, since another thread may have the address by now.
  void free(Address address, AllocationId id);
  /// It goes at a time that we cannot tell.
  void forget(Address address);
  void forget_device(int device);
  /// For when the runtime has given out memory whose extent we do not know.
  void forget_freed();

  /// Raises a finding, and gives nothing, for bytes that are freed or out of bounds.
  /// `allocation` is what `find` gives for their start.
  static std::optional<Access> access(const Allocation* allocation, const Region& region,
                                      bool writes);
  /// For a free that the runtime refused. A live allocation is no finding: NVIDIA refuses some
  /// that AMD takes.
  void report_bad_free(Address address);

 private:
  using Map = std::map<Address, Allocation>;

  Map::iterator erase(Map::iterator entry);

  checker::Checker& checker_;
  Map all_;
  std::deque<std::pair<Address, AllocationId>> lately_freed_;
  AllocationId last_id_ = 0;
};

}  // namespace understudy::mocks::hip::forward
