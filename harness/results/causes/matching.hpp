#pragma once

// Finding a failure's cause among those of a base or of an expectation file.

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "harness/results/results.hpp"

namespace understudy::results {

/// Whether `seen` is the `known` cause. In a program it must have the same caller, since its
/// function may be a thin wrapper. In an adapter it may be under another function's name, as after
/// inlining or a renaming: the same kind under the same entry point, in a case that lacks the
/// known.
bool is_known_as(std::string_view known, std::span<const std::string> known_within,
                 const Failure& seen, const CaseResult& result);

/// Spares a caller with many known causes from asking is_known_as() of each.
class CauseIndex {
 public:
  void add(std::size_t position, std::string_view known, std::span<const std::string> known_within);

  /// The positions, in order, of all that `seen` may be known as.
  [[nodiscard]] std::vector<std::size_t> candidates(const Failure& seen) const;

 private:
  std::unordered_map<std::string, std::vector<std::size_t>> positions_;
};

}  // namespace understudy::results
