#pragma once

// Commands that are described once, with what waits for what, and launched many times.

#include <cstddef>
#include <functional>
#include <vector>

#include "mocks/commands/command.hpp"

namespace understudy::mocks {

struct GraphStep {
  Command command;
  std::vector<std::size_t> after;                  // the indices of earlier steps
  std::function<void(const Position&)> submitted;  // may be empty
};

}  // namespace understudy::mocks
