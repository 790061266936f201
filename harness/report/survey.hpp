#pragma once

// Any number of runs, taken together.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "harness/results/results.hpp"

namespace understudy::report {

struct Source {
  std::filesystem::path file;
  results::Run run;
};

/// Positions in Survey::cases.
struct Disagreement {
  std::size_t device;
  std::size_t mock;
  std::string difference;
};

struct Survey {
  std::vector<Source> sources;
  std::vector<results::CaseResult> cases;  // of all sources, in order
  std::vector<std::size_t> source_of;      // for each case
  std::vector<std::string> gaps;           // missing shards and interrupted runs
  std::vector<Disagreement> disagreements;

  [[nodiscard]] const results::Run& run_of(std::size_t position) const {
    return sources[source_of[position]].run;
  }
  /// "Passed", "Failed", "Incomplete" or "Nothing ran".
  [[nodiscard]] std::string verdict() const;
};

/// A folder with no results.json of its own is searched. Throws InputError.
Survey survey(std::span<const std::string> folders);

}  // namespace understudy::report
