#pragma once

// Who last touched each byte of one buffer in this launch, and at which instruction.

#include <deque>
#include <vector>

#include "mocks/gpu/environment.hpp"
#include "mocks/gpu/zeroed_array.hpp"

namespace understudy::mocks::gpu {

/// Stands for one wave, between two of its barriers or atomics. 0: nobody.
using Stamp = u32;

/// From `start` up to, and without, `end`.
struct Span {
  u64 start;
  u64 end;
};

class Shadow {
 public:
  static constexpr u32 page_bytes = 4096;

  /// A cell is as large as the accesses allow, which for most kernels is a whole wave's.
  struct Page {
    struct Cells {
      std::vector<Stamp> stamps;  // empty before the first such use
      std::vector<u32> instructions;
    };

    Cells& cells_for(Use use) {
      Cells& cells = by_use[static_cast<int>(use)];
      if (cells.stamps.empty()) [[unlikely]]
        cells = {std::vector<Stamp>(page_bytes >> cell_shift),
                 std::vector<u32>(page_bytes >> cell_shift)};
      return cells;
    }
    void split_cells(int shift);

    u64 number = 0;
    int cell_shift = std::countr_zero(page_bytes);
    std::array<Cells, 4> by_use;
  };

  explicit Shadow(u64 size_bytes) : by_number_(size_bytes / page_bytes) {}

  /// The bytes lie in one page, whose cells will begin and end where they do.
  Page& page_for(u64 offset, u32 size_bytes) {
    Page*& page = by_number_[offset / page_bytes];
    if (page == nullptr) [[unlikely]]
      page = &pages_.emplace_back(offset / page_bytes);
    const int alignment = std::countr_zero(offset | size_bytes);
    if (alignment < page->cell_shift) [[unlikely]]
      page->split_cells(alignment);
    return *page;
  }

  /// The offsets that had this use, in order, with no two adjacent.
  [[nodiscard]] std::vector<Span> spans(Use use) const;
  /// The stamp and the instruction of a byte that had it.
  [[nodiscard]] std::pair<Stamp, u32> last_use(u64 offset, Use use) const;

 private:
  ZeroedArray<Page*> by_number_;
  std::deque<Page> pages_;
};

}  // namespace understudy::mocks::gpu
