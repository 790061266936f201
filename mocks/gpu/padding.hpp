#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace understudy::mocks::gpu {

/// Bytes that nothing has written, and how many written ones lie right before and after them.
struct Gap {
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t written_before;
  std::uint64_t written_after;

  /// A struct's padding ends at a multiple of the size of a member that is larger than it.
  [[nodiscard]] bool may_be_padding() const {
    constexpr std::uint64_t largest_member_bytes = 16;
    const std::uint64_t member_bytes = std::bit_ceil(end - start + 1);
    return member_bytes <= largest_member_bytes && end % member_bytes == 0 &&
           std::max(written_before, written_after) >= member_bytes;
  }
};

}  // namespace understudy::mocks::gpu
