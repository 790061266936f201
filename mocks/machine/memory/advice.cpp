#include "mocks/machine/memory/advice.hpp"

namespace understudy::mocks::machine {
namespace {

constexpr std::uint64_t device_page_bytes = 4096;

template <class T>
void keep_if_equal(std::optional<T>& common, const std::optional<T>& other) {
  if (common != other) common.reset();
}

}  // namespace

Advice::Runs::iterator Advice::split_at(Address address) {
  return runs_.emplace(address, std::prev(runs_.upper_bound(address))->second).first;
}

void Advice::change(Address start, std::uint64_t size_bytes,
                    const std::function<void(PageAdvice&)>& change_pages) {
  const auto end = split_at(round_up(start + size_bytes, device_page_bytes));
  for (auto run = split_at(start - start % device_page_bytes); run != end; ++run) {
    change_pages(run->second);
  }
}

PageAdvice Advice::common_to(Address start, std::uint64_t size_bytes) const {
  auto run = std::prev(runs_.upper_bound(start));
  PageAdvice common = run->second;
  for (++run; run != runs_.end() && run->first < start + size_bytes; ++run) {
    const PageAdvice& pages = run->second;
    common.read_mostly = common.read_mostly && pages.read_mostly;
    keep_if_equal(common.coarse_grained, pages.coarse_grained);
    keep_if_equal(common.preferred_location, pages.preferred_location);
    keep_if_equal(common.last_prefetch_location, pages.last_prefetch_location);
    std::erase_if(common.accessed_by, [&](int each) { return !pages.accessed_by.contains(each); });
  }
  return common;
}

}  // namespace understudy::mocks::machine
