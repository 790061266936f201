#pragma once

// Where a block from glibc's malloc ends, read from the allocator's own headers.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "mocks/commands/region.hpp"

namespace understudy::mocks::machine::host {

/// When the simulator is loaded.
void find_heaps();

class HeapBlocks {
 public:
  /// The end of the block that holds the first of the bytes, which are all mapped. It may be up to
  /// 24 bytes past what was asked for, or for a large block a page. Unset if it is not known.
  std::optional<Address> end_of_block(const Range& bytes);
  /// A quick way to know that they are all one block's.
  [[nodiscard]] bool fits_a_recent_block(const Range& bytes) const;

 private:
  struct Chunk {
    [[nodiscard]] Address end() const;
    Address start = 0;
    std::uint64_t header = 0;
  };

  /// Where it begins; 0 if none is found.
  Address mapped_heap_around(Address byte);
  Chunk walk(Address first, Address byte);

  std::array<Chunk, 8> recent_{};
  std::map<Address, Address> mapped_heaps_;  // from its end to its start; none is ever given back
  std::set<Address> searched_in_vain_;       // in units of 64 KiB
  std::size_t next_recent_ = 0;
  std::int64_t steps_left_ = 20'000'000;  // of a few nanoseconds each
};

}  // namespace understudy::mocks::machine::host
