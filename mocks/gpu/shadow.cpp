#include "mocks/gpu/shadow.hpp"

#include <algorithm>

namespace understudy::mocks::gpu {

void Shadow::Page::split_cells(int shift) {
  for (Cells& cells : by_use) {
    for (std::vector<u32>* values : {&cells.stamps, &cells.instructions}) {
      std::vector<u32> finer(values->size() << (cell_shift - shift));
      for (std::size_t cell = 0; cell < finer.size(); ++cell)
        finer[cell] = (*values)[cell >> (cell_shift - shift)];
      *values = std::move(finer);
    }
  }
  cell_shift = shift;
}

std::vector<Span> Shadow::spans(Use use) const {
  std::vector<const Page*> used;
  for (const Page& page : pages_) {
    if (!page.by_use[static_cast<int>(use)].stamps.empty()) used.push_back(&page);
  }
  std::ranges::sort(used, {}, &Page::number);
  std::vector<Span> spans;
  for (const Page* page : used) {
    const std::vector<Stamp>& stamps = page->by_use[static_cast<int>(use)].stamps;
    const auto offset_of = [&](auto cell) {
      return page->number * page_bytes +
             (static_cast<u64>(cell - stamps.begin()) << page->cell_shift);
    };
    for (auto end = stamps.begin(); end != stamps.end();) {
      const auto start = std::find_if(end, stamps.end(), [](Stamp each) { return each != 0; });
      end = std::find(start, stamps.end(), 0);
      if (start == end) break;
      if (spans.empty() || spans.back().end != offset_of(start))
        spans.push_back({offset_of(start), 0});
      spans.back().end = offset_of(end);
    }
  }
  return spans;
}

std::pair<Stamp, u32> Shadow::last_use(u64 offset, Use use) const {
  const Page* page = by_number_[offset / page_bytes];
  if (page == nullptr || page->by_use[static_cast<int>(use)].stamps.empty()) return {};
  const Page::Cells& cells = page->by_use[static_cast<int>(use)];
  const u64 cell = offset % page_bytes >> page->cell_shift;
  return {cells.stamps[cell], cells.instructions[cell]};
}

}  // namespace understudy::mocks::gpu
