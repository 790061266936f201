#pragma once

// Two runs side by side: case by case, and value by value.

#include <optional>
#include <string>
#include <vector>

#include "harness/formats/platform_differences.hpp"
#include "harness/results/results.hpp"

namespace understudy::comparison {

/// Two statuses, or two observed values, that differ.
struct Mismatch {
  const results::CaseResult* first;
  const results::CaseResult* second;
  std::string label;               // the case, and as much as tells it from its like
  std::optional<std::string> key;  // of the values
  std::string in_first;
  std::string in_second;
  /// The title of a declared difference, or the reason of an expectation.
  std::optional<std::string> explanation;
};

struct Comparison {
  std::vector<Mismatch> mismatches;
  std::size_t cases = 0;           // that ran in both
  std::size_t values = 0;          // of those cases
  std::size_t machine_values = 0;  // more, which match and come from a machine file
  std::size_t skipped = 0;         // in either run
  std::size_t unpaired = 0;        // in one run only

  [[nodiscard]] std::vector<Mismatch> declared() const;
  [[nodiscard]] std::vector<Mismatch> unexplained() const;
  [[nodiscard]] bool agrees() const { return unexplained().empty(); }
};

/// Results are paired by case, and also by machine or release where either run has several. The
/// differences apply where just one of the runs was on NVIDIA.
Comparison compare(const results::Run& first, const results::Run& second,
                   const std::vector<Difference>& differences);

/// Each result on hardware, as the first, against what the same subject did on the simulator: on
/// the same machine, or else on the one where it is most alike.
Comparison compare_tiers(std::span<const results::Run* const> runs);

/// For a mismatch of compare_tiers: "pitch is 512 on the device, 256 on the mock".
std::string between_tiers(const Mismatch& mismatch);

/// For a terminal, with the runs called A and B.
std::string to_text(const Comparison& comparison);

}  // namespace understudy::comparison
