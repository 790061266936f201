#pragma once

#include <cstddef>

#include "adapters/ur-hip/common/errors.hpp"

namespace understudy::adapters::ur_hip {

/// Whether `size` bytes at `offset` lie inside `total` bytes, however large the first two are.
inline bool fits(std::size_t offset, std::size_t size, std::size_t total) {
  return offset <= total && size <= total - offset;
}

/// `count * pitch + rest`. A result that wraps around would pass every bounds check.
inline std::size_t stride(std::size_t count, std::size_t pitch, std::size_t rest) {
  std::size_t result = 0;
  require(!__builtin_mul_overflow(count, pitch, &result) &&
              !__builtin_add_overflow(result, rest, &result),
          UR_RESULT_ERROR_INVALID_SIZE, "the region is larger than the address space");
  return result;
}

inline std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace understudy::adapters::ur_hip
