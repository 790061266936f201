#pragma once

#include "mocks/gpu/shadow.hpp"

namespace understudy::mocks::gpu {

/// Memory that a launch has touched, or a workgroup's LDS.
struct Buffer : Window {
  explicit Buffer(const Window& window)
      : Window(window), shadow(window.is_checked ? window.size_bytes : 0) {}

  [[nodiscard]] bool holds(u64 address, u64 count) const {
    return address - start < size_bytes && count <= size_bytes - (address - start);
  }

  Shadow shadow;
  bool is_current = true;  // false: the window must be asked for again
  u8 new_uses = 0;         // a bit for each Use since the machine was last told
};

}  // namespace understudy::mocks::gpu
