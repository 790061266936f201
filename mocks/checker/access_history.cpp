#include "mocks/checker/access_history.hpp"

#include <algorithm>
#include <bit>

namespace understudy::mocks::checker {
namespace {

// A kernel that nobody ever waits for must not make memory grow.
constexpr std::size_t most_retired = 4096;

/// The region's first byte at or after `from`.
std::optional<Address> next_byte(const Region& region, Address from) {
  if (from <= region.start) return region.start;
  std::uint64_t offset = from - region.start;
  const std::uint64_t slice = region.slices == 1 ? 0 : offset / region.slice_pitch_bytes;
  if (slice >= region.slices) return std::nullopt;
  offset -= region.row_offset(slice, 0);
  const std::uint64_t row = region.rows == 1 ? 0 : offset / region.row_pitch_bytes;
  if (row < region.rows && offset - region.row_offset(0, row) < region.width_bytes) return from;
  if (row + 1 < region.rows) return region.start + region.row_offset(slice, row + 1);
  if (slice + 1 < region.slices) return region.start + region.row_offset(slice + 1, 0);
  return std::nullopt;
}

std::optional<Address> next_byte(const Access& access, Address from) {
  if (!access.footprint || access.footprint->parts.empty()) return next_byte(access.region, from);
  const std::vector<Range>& parts = access.footprint->parts;
  const auto part = std::ranges::upper_bound(parts, from, {}, &Range::end);
  return part == parts.end() ? std::nullopt : std::optional(std::max(from, part->start));
}

std::optional<Address> first_in_both(const auto& a, const auto& b) {
  std::optional<Address> in_b = next_byte(b, 0);
  while (in_b) {
    const std::optional<Address> in_a = next_byte(a, *in_b);
    if (!in_a || in_a == in_b) return in_a;
    in_b = next_byte(b, *in_a);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Address> shared_byte(const Region& a, const Region& b) { return first_in_both(a, b); }

std::optional<Address> shared_byte(const Access& a, const Access& b) { return first_in_both(a, b); }

AccessHistory::Key AccessHistory::key_of(const PastAccess& access) {
  return {!access.writes,
          static_cast<int>(std::bit_width(access.region.end() - access.region.start)),
          access.region, access.position.chain};
}

PooledVector<const PastAccess*> AccessHistory::conflicts_with(const Access& access) const {
  const auto known = by_allocation_.find(access.allocation);
  if (known == by_allocation_.end()) return {};
  const ByAddress& index = known->second;
  const Address start = access.region.start;
  const Address end = access.region.end();
  PooledVector<const PastAccess*> conflicts;
  for (auto entry = index.begin(); entry != index.end();) {
    const auto& [reads, width, region, chain] = entry->first;
    if (reads && !access.writes) break;
    const Address nearest = start - std::min(start, Address{1} << width);
    if (region.start < nearest) {
      entry = index.lower_bound({reads, width, {.start = nearest}, 0});
    } else if (region.start >= end) {
      entry = index.lower_bound({reads, width + 1, {}, 0});
    } else {
      if (shared_byte(access, entry->second->second)) conflicts.push_back(&entry->second->second);
      ++entry;
    }
  }
  return conflicts;
}

void AccessHistory::add(PastAccess&& access) {
  const std::pair command(access.position.chain, access.position.id);
  const auto [entry, is_new] = by_allocation_[access.allocation].try_emplace(key_of(access));
  // A chain that touches the same bytes again and again needs only its latest access.
  const bool has_grown = !is_new && entry->second->first == command && access.footprint;
  if (!is_new && entry->second->first >= command && !has_grown) return;
  const auto hint = is_new ? by_command_.end() : retire(entry->second);
  entry->second = by_command_.emplace_hint(hint, command, std::move(access));
}

void AccessHistory::overwrite(const PastAccess& earlier, const Region& written) {
  const Region region = earlier.region;
  if (region != written && !(region.is_contiguous() && written.is_contiguous())) return;
  if (earlier.footprint && (region.start < written.start || region.end() > written.end())) return;
  PastAccess rest = earlier;
  retire(by_allocation_[earlier.allocation].extract(key_of(earlier)).mapped());
  if (region.start < written.start) {
    rest.region = {region.start, written.start - region.start};
    add(PastAccess(rest));
  }
  if (region.end() > written.end()) {
    rest.region = {written.end(), region.end() - written.end()};
    add(std::move(rest));
  }
}

AccessHistory::ByCommand::iterator AccessHistory::retire(ByCommand::iterator entry) {
  if (oldest_kernel_ != 0) {
    if (retired_.size() == most_retired) {
      retired_.pop_front();
      journal::notice("kernel-unchecked",
                      "a kernel stayed pending over thousands of later accesses, and was not "
                      "checked against the oldest of them");
    }
    retired_.emplace_back(std::move(entry->second)).retired_after = order_.last_id();
  }
  return by_command_.erase(entry);
}

void AccessHistory::host_waited_for(const ChainPrefix& commands) {
  auto entry = by_command_.lower_bound({commands.chain, 0});
  while (entry != by_command_.end() && entry->first <= std::pair(commands.chain, commands.last)) {
    by_allocation_[entry->second.allocation].extract(key_of(entry->second));
    entry = retire(entry);
  }
}

void AccessHistory::freed(AllocationId allocation) {
  if (const auto index = by_allocation_.extract(allocation)) {
    for (const auto& [key, entry] : index.mapped()) by_command_.erase(entry);
  }
}

void AccessHistory::keep_retired_for(CommandId oldest_kernel) {
  oldest_kernel_ = oldest_kernel;
  while (!retired_.empty() &&
         (oldest_kernel == 0 || retired_.front().retired_after < oldest_kernel)) {
    retired_.pop_front();
  }
}

}  // namespace understudy::mocks::checker
