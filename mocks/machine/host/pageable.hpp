#pragma once

// The bounds of the program's own buffers, where they can be known without a guess.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mocks/machine/host/heap.hpp"

namespace understudy::mocks::machine::host {

class PageableBounds {
 public:
  /// For bytes that are all mapped: where they are, if they are not all one buffer's that allows
  /// the access. "a block from malloc, which ends after at most 104 bytes", for example.
  std::optional<std::string> problem_with(const Range& bytes, bool writes);

 private:
  struct Variable {
    Range offsets;
    std::string name;
  };

  /// Bytes outside the heap that had no problem.
  using Recent = std::array<Range, 61>;

  const Variable* variable_at(const char* module, std::uint64_t offset);

  HeapBlocks heap_;
  Recent read_{};
  Recent written_{};
  std::map<std::string, std::vector<Variable>> variables_;  // by module, then sorted
};

}  // namespace understudy::mocks::machine::host
