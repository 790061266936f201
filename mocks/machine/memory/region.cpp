#include "mocks/machine/memory/region.hpp"

#include <algorithm>

namespace understudy::mocks::machine {
namespace {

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

}  // namespace

std::optional<std::uint64_t> multiply_add(std::uint64_t count, std::uint64_t each,
                                          std::optional<std::uint64_t> plus) {
  std::uint64_t result = 0;
  if (!plus || __builtin_mul_overflow(count, each, &result) ||
      __builtin_add_overflow(result, *plus, &result)) {
    return std::nullopt;
  }
  return result;
}

std::optional<std::uint64_t> Region::span_bytes() const {
  const auto span = multiply_add(slices - 1, slice_pitch_bytes,
                                 multiply_add(rows - 1, row_pitch_bytes, width_bytes));
  return multiply_add(1, start, span) ? span : std::nullopt;
}

std::optional<Address> shared_byte(const Region& a, const Region& b) {
  std::optional<Address> in_b = b.start;
  while (in_b) {
    const std::optional<Address> in_a = next_byte(a, *in_b);
    if (!in_a || in_a == in_b) return in_a;
    in_b = next_byte(b, *in_a);
  }
  return std::nullopt;
}

}  // namespace understudy::mocks::machine
